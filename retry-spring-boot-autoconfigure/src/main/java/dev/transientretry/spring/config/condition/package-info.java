/** The SpEL conditions of {@code retry-on-result}. */
@NullMarked
package dev.transientretry.spring.config.condition;

import org.jspecify.annotations.NullMarked;
