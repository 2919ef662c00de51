/** MongoDB. */
@NullMarked
package dev.transientretry.spring.client.mongo;

import org.jspecify.annotations.NullMarked;
