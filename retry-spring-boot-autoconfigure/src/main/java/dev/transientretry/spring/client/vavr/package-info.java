/** Support for Vavr's Try. */
@NullMarked
package dev.transientretry.spring.client.vavr;

import org.jspecify.annotations.NullMarked;
