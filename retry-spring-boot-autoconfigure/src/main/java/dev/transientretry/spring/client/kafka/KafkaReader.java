package dev.transientretry.spring.client.kafka;

import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spring.client.NetworkFaults;
import java.util.List;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;

/** Reads the errors of Kafka's client, which marks the passing ones by a superclass. */
final class KafkaReader implements FaultReader {

    @Override
    public List<Class<?>> types() {
        return List.of(ApiException.class);
    }

    @Override
    public Fault fault(Throwable link) {
        if (link instanceof BufferExhaustedException || Causes.message(link).contains("not present in metadata")) {
            return NetworkFaults.NOT_SENT;
        }
        // A record that has expired may have been written, with only its acknowledgement lost.
        return link instanceof RetriableException
                        || link.getClass().getSimpleName().equals("TransactionAbortableException")
                ? NetworkFaults.LOST
                : NetworkFaults.REFUSED;
    }
}
