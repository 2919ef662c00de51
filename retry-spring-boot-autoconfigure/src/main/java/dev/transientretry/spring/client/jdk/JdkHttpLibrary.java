package dev.transientretry.spring.client.jdk;

import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class JdkHttpLibrary extends Library {

    public JdkHttpLibrary() {
        super("jdk-http", "java.net.http.HttpClient");
    }

    @Override
    public Watcher watcher() {
        return WatchedJdkClient::watch;
    }
}
