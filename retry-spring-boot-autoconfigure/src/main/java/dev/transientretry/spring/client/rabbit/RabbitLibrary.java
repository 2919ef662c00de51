package dev.transientretry.spring.client.rabbit;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Found through {@link java.util.ServiceLoader}. */
public final class RabbitLibrary extends Library {

    public RabbitLibrary() {
        super("rabbitmq", "com.rabbitmq.client.ShutdownSignalException");
    }

    @Override
    public FaultReader faultReader() {
        return new RabbitReader();
    }

    @Override
    public @Nullable Watcher watcher() {
        return ClassUtils.isPresent(
                        "org.springframework.amqp.rabbit.core.RabbitTemplate",
                        getClass().getClassLoader())
                ? new RabbitWatcher()
                : null;
    }
}
