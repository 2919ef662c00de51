/** Support for Spring's RestClient and RestTemplate. */
@NullMarked
package dev.transientretry.spring.client.restclient;

import org.jspecify.annotations.NullMarked;
