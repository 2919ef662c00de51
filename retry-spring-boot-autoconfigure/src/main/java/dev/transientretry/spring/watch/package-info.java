/** Offers every bean to the watchers of the supported libraries. */
@NullMarked
package dev.transientretry.spring.watch;

import org.jspecify.annotations.NullMarked;
