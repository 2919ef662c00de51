/** Apache Kafka. */
@NullMarked
package dev.transientretry.spring.client.kafka;

import org.jspecify.annotations.NullMarked;
