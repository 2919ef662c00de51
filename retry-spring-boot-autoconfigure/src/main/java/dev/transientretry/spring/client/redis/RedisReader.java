package dev.transientretry.spring.client.redis;

import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spi.FaultReader;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Reads the errors of Lettuce and Jedis. Both keep the server's error code at the start of their message. */
final class RedisReader implements FaultReader {

    private static final Pattern CODE = Pattern.compile("([A-Z]{3,12}) ");
    private static final Set<String> PASSING = Set.of(
            "READONLY", "LOADING", "MASTERDOWN", "BUSY", "NOREPLICAS", "CLUSTERDOWN", "TRYAGAIN", "MOVED", "ASK");
    private static final Pattern UNSENT = Pattern.compile(
            "Unable to connect|Failed to connect to|Failed to create socket|Could not get a resource from the pool|Currently not connected|Request queue size exceeded");
    private static final Pattern BROKEN = Pattern.compile("Connection (is closed|closed|disconnected)");
    private static final Set<String> OF_CONNECTION = Set.of(
            "RedisCommandTimeoutException",
            "RedisConnectionException",
            "JedisConnectionException",
            "JedisClusterOperationException");

    @Override
    public List<Class<?>> types() {
        ClassLoader loader = RedisReader.class.getClassLoader();
        return Stream.of("io.lettuce.core.RedisException", "redis.clients.jedis.exceptions.JedisException")
                .filter(name -> ClassUtils.isPresent(name, loader))
                .<Class<?>>map(name -> ClassUtils.resolveClassName(name, loader))
                .toList();
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        String message = Causes.message(link);
        Matcher code = CODE.matcher(message);
        if (code.lookingAt()) {
            // The error may be that of one of a script's commands, after others have run.
            return !PASSING.contains(code.group(1))
                    ? DatabaseFaults.PERMANENT
                    : message.contains("script:") ? DatabaseFaults.LOST : DatabaseFaults.ROLLED_BACK;
        } else if (UNSENT.matcher(message).lookingAt()) {
            return DatabaseFaults.NOT_CONNECTED;
        }
        return OF_CONNECTION.contains(link.getClass().getSimpleName())
                        || BROKEN.matcher(message).lookingAt()
                ? DatabaseFaults.BROKEN
                : null;
    }
}
