/** Runs calls, by one decision function. Internal: it may change in any release. */
@NullMarked
package dev.transientretry.internal.engine;

import org.jspecify.annotations.NullMarked;
