/** Support for OkHttp. */
@NullMarked
package dev.transientretry.spring.client.okhttp;

import org.jspecify.annotations.NullMarked;
