/** Support for Spring's task executors, on which {@code @Async} methods run. */
@NullMarked
package dev.transientretry.spring.client.executor;

import org.jspecify.annotations.NullMarked;
