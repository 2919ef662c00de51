/** Support for JPA and Hibernate. */
@NullMarked
package dev.transientretry.spring.client.jpa;

import org.jspecify.annotations.NullMarked;
