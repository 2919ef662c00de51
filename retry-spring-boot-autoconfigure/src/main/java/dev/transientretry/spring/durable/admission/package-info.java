/** Takes a call that gave up into the table. */
@NullMarked
package dev.transientretry.spring.durable.admission;

import org.jspecify.annotations.NullMarked;
