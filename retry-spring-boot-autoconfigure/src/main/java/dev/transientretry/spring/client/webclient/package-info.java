/** Support for Spring's WebClient. */
@NullMarked
package dev.transientretry.spring.client.webclient;

import org.jspecify.annotations.NullMarked;
