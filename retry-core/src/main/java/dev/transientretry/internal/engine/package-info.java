/**
 * Runs calls: the one decision function, and the drivers that carry it out. Its public types are for drivers and
 * integrations, not for applications, and may change in any release.
 */
@NullMarked
package dev.transientretry.internal.engine;

import org.jspecify.annotations.NullMarked;
