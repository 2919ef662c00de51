/** Support for Jetty's HTTP client. */
@NullMarked
package dev.transientretry.spring.client.jetty;

import org.jspecify.annotations.NullMarked;
