/** Support for the JDK's HTTP client, whose responses the core reads by itself. */
@NullMarked
package dev.transientretry.spring.client.jdk;

import org.jspecify.annotations.NullMarked;
