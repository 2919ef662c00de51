/** Support for Spring's transactions and data access exceptions. */
@NullMarked
package dev.transientretry.spring.client.transaction;

import org.jspecify.annotations.NullMarked;
