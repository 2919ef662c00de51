/**
 * What the packages below share. Each of those supports one library, and uses only the API, the SPI and this package.
 */
@NullMarked
package dev.transientretry.spring.client;

import org.jspecify.annotations.NullMarked;
