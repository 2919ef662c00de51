/** Turns the {@code transient-retry} properties into policies. */
@NullMarked
package dev.transientretry.spring.config;

import org.jspecify.annotations.NullMarked;
