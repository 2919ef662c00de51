/** Support for Reactor's composite exceptions. */
@NullMarked
package dev.transientretry.spring.client.reactor;

import org.jspecify.annotations.NullMarked;
