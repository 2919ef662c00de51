/** Runs stored calls again when they are due, with db-scheduler. */
@NullMarked
package dev.transientretry.spring.durable.replay;

import org.jspecify.annotations.NullMarked;
