/** Redis, on Lettuce and Jedis. */
@NullMarked
package dev.transientretry.spring.client.redis;

import org.jspecify.annotations.NullMarked;
