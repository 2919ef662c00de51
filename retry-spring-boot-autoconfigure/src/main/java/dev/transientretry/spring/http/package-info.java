/**
 * What applications add to an HTTP client themselves, such as {@link dev.transientretry.spring.http.RetryInterceptor}.
 */
@NullMarked
package dev.transientretry.spring.http;

import org.jspecify.annotations.NullMarked;
