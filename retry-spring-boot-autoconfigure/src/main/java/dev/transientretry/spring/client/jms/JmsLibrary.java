package dev.transientretry.spring.client.jms;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class JmsLibrary extends Library {

    public JmsLibrary() {
        super("jms", "org.springframework.jms.support.JmsAccessor");
    }

    @Override
    public FaultReader faultReader() {
        return new JmsReader();
    }

    @Override
    public Watcher watcher() {
        return new JmsWatcher();
    }
}
