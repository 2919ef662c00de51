package dev.transientretry.spring.client.redis;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class RedisLibrary extends Library {

    public RedisLibrary() {
        super("redis", "org.springframework.data.redis.connection.RedisConnectionFactory");
    }

    @Override
    public FaultReader faultReader() {
        return new RedisReader();
    }

    @Override
    public Watcher watcher() {
        return new RedisWatcher();
    }
}
