/** Support for JDBC, whose failures the core reads by itself. */
@NullMarked
package dev.transientretry.spring.client.jdbc;

import org.jspecify.annotations.NullMarked;
