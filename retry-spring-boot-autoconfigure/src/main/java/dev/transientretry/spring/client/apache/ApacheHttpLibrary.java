package dev.transientretry.spring.client.apache;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class ApacheHttpLibrary extends Library {

    public ApacheHttpLibrary() {
        super("apache-http", "org.apache.hc.client5.http.HttpResponseException");
    }

    @Override
    public FaultReader faultReader() {
        return new ApacheReader();
    }

    @Override
    public Watcher watcher() {
        return WatchedApacheClient::watch;
    }
}
