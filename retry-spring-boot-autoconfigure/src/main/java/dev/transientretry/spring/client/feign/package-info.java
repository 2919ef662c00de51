/** Support for Feign, whose clients are watched through {@code FeignWatcher}. */
@NullMarked
package dev.transientretry.spring.client.feign;

import org.jspecify.annotations.NullMarked;
