/** Support for Kotlin's Result. */
@NullMarked
package dev.transientretry.spring.client.kotlin;

import org.jspecify.annotations.NullMarked;
