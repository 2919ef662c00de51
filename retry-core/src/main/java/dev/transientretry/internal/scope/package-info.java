/** Keeps track of the attempt that code is running in. Internal: it may change in any release. */
@NullMarked
package dev.transientretry.internal.scope;

import org.jspecify.annotations.NullMarked;
