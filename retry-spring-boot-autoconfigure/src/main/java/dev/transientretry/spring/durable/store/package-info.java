/** The table that holds stored calls. */
@NullMarked
package dev.transientretry.spring.durable.store;

import org.jspecify.annotations.NullMarked;
