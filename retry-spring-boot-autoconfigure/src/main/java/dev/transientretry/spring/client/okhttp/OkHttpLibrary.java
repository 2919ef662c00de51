package dev.transientretry.spring.client.okhttp;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class OkHttpLibrary extends Library {

    public OkHttpLibrary() {
        super("okhttp", "okhttp3.Response");
    }

    @Override
    public FaultReader faultReader() {
        return new OkHttpReader();
    }

    @Override
    public Watcher watcher() {
        return new OkHttpWatcher();
    }
}
