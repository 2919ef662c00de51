package dev.transientretry.spring.client.webclient;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class WebClientLibrary extends Library {

    public WebClientLibrary() {
        super("web-client", "org.springframework.web.reactive.function.client.WebClient");
    }

    @Override
    public FaultReader faultReader() {
        return new WebClientReader();
    }

    @Override
    public Watcher watcher() {
        return new WebClientWatcher();
    }
}
