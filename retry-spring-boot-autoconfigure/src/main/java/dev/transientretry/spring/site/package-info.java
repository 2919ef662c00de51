/** Keeps the places that retry, each with the policy now in effect. */
@NullMarked
package dev.transientretry.spring.site;

import org.jspecify.annotations.NullMarked;
