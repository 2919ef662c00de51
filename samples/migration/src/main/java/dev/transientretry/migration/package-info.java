/**
 * An OpenRewrite recipe that moves retry annotations, their settings and their dependencies over to Transient Retry.
 */
@NullMarked
package dev.transientretry.migration;

import org.jspecify.annotations.NullMarked;
