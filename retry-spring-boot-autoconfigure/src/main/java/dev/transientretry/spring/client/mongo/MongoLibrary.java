package dev.transientretry.spring.client.mongo;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class MongoLibrary extends Library {

    public MongoLibrary() {
        super("mongodb", "com.mongodb.MongoException");
    }

    @Override
    public FaultReader faultReader() {
        return new MongoReader();
    }

    @Override
    public Watcher watcher() {
        return new MongoWatcher();
    }
}
