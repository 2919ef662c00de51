/**
 * Reads failures and results, and says which are transient. Its public types are for integrations, not for
 * applications, and may change in any release.
 */
@NullMarked
package dev.transientretry.internal.fault;

import org.jspecify.annotations.NullMarked;
