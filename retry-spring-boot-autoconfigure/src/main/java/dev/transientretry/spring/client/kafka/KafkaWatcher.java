package dev.transientretry.spring.client.kafka;

import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.Mocks;
import dev.transientretry.spring.client.StandIn;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.core.ProducerPostProcessor;
import org.springframework.util.ClassUtils;

/** Watches producers that are beans, and those that Spring's factories make. */
final class KafkaWatcher implements Watcher {

    private static final boolean WITH_SPRING =
            ClassUtils.isPresent("org.springframework.kafka.core.KafkaTemplate", KafkaWatcher.class.getClassLoader());

    @Override
    public @Nullable Object watch(Object bean) {
        return bean instanceof Producer<?, ?> producer
                ? WatchedProducer.of(producer)
                : WITH_SPRING ? Factories.watch(bean) : null;
    }

    @Override
    public boolean watches(Object client) {
        return client instanceof Producer ? client instanceof StandIn : WITH_SPRING && Factories.watches(client);
    }

    /** Apart, so that the rest loads without Spring for Apache Kafka. */
    private static final class Factories<K, V> implements ProducerPostProcessor<K, V> {

        @Override
        public Producer<K, V> apply(Producer<K, V> producer) {
            return WatchedProducer.of(producer);
        }

        static @Nullable Object watch(Object bean) {
            ProducerFactory<?, ?> factory = factoryOf(bean);
            if (factory != null && !watches(bean)) {
                factory.addPostProcessor(new Factories<>());
            }
            return watches(bean) ? bean : null;
        }

        static boolean watches(Object client) {
            ProducerFactory<?, ?> factory = factoryOf(client);
            return factory != null && factory.getPostProcessors().stream().anyMatch(Factories.class::isInstance);
        }

        /** A routing template chooses among factories that it does not show. */
        private static @Nullable ProducerFactory<?, ?> factoryOf(Object bean) {
            Object factory = bean instanceof KafkaTemplate<?, ?> template
                            && !(bean instanceof org.springframework.kafka.core.RoutingKafkaTemplate)
                    ? template.getProducerFactory()
                    : bean;
            return factory instanceof ProducerFactory<?, ?> found && !Mocks.isMockOrSpy(found) ? found : null;
        }
    }
}
