/** Says which failures and results are transient. Internal: it may change in any release. */
@NullMarked
package dev.transientretry.internal.fault;

import org.jspecify.annotations.NullMarked;
