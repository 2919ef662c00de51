/** What applications use of durable retry: the stored calls, and the hook for their traces. */
@NullMarked
package dev.transientretry.spring.durable;

import org.jspecify.annotations.NullMarked;
