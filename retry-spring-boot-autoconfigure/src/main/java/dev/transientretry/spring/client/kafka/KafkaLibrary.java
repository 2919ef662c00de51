package dev.transientretry.spring.client.kafka;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class KafkaLibrary extends Library {

    public KafkaLibrary() {
        super("kafka", "org.apache.kafka.common.errors.ApiException");
    }

    @Override
    public FaultReader faultReader() {
        return new KafkaReader();
    }

    @Override
    public Watcher watcher() {
        return new KafkaWatcher();
    }
}
