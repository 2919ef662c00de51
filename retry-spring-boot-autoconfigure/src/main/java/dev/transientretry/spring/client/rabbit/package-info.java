/** RabbitMQ. */
@NullMarked
package dev.transientretry.spring.client.rabbit;

import org.jspecify.annotations.NullMarked;
