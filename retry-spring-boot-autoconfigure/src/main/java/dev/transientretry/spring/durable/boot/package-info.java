/** Connects durable retry to a Spring Boot application. */
@NullMarked
package dev.transientretry.spring.durable.boot;

import org.jspecify.annotations.NullMarked;
