package dev.transientretry.spring.client.restclient;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class RestClientLibrary extends Library {

    public RestClientLibrary() {
        super("rest-client", "org.springframework.web.client.RestClient");
    }

    @Override
    public FaultReader faultReader() {
        return new SpringWebReader();
    }

    @Override
    public Watcher watcher() {
        return new RestClientWatcher();
    }
}
