package dev.transientretry.spring.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.Ordered;

/**
 * The keys under {@code transient-retry}. This is their one declaration: the IDE metadata is generated from it, and
 * {@link Keys} accepts exactly these. {@link Settings} has them bound.
 *
 * @param enabled Whether to retry. When false, every call makes one attempt, with no fallback and no meters.
 * @param mode How calls reach the retry loop. With aspectj, weaving adds private methods and calls from the same object.
 * @param order Order of the retry advice. The default is just outside transactions and caches.
 * @param defaults The policy that all others start from.
 * @param policies Policies by name.
 * @param dns How long the JVM keeps the results of name look-ups.
 * @param watchers The watching of clients for effects.
 * @param store The database that holds durable calls.
 */
@ConfigurationProperties("transient-retry")
public record TransientRetryProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue("proxy") Mode mode,
        @DefaultValue("" + (Ordered.LOWEST_PRECEDENCE - 1)) int order,
        @DefaultValue @NestedConfigurationProperty PolicyProperties defaults,
        @DefaultValue Map<String, PolicyProperties> policies,
        @DefaultValue Dns dns,
        @DefaultValue WatcherKeys watchers,
        @DefaultValue @NestedConfigurationProperty StoreProperties store) {

    /** Every value that the defaults or any policy give to a key. */
    public <T> Stream<T> each(Function<PolicyProperties, @Nullable T> key) {
        return Stream.concat(Stream.of(defaults), policies.values().stream())
                .map(key)
                .filter(Objects::nonNull);
    }

    /**
     * The watching of clients.
     *
     * @param disabled The watchers to turn off, by the names that the endpoint shows. A retry can then repeat what they would have seen.
     */
    public record WatcherKeys(@DefaultValue List<String> disabled) {}

    /** How calls reach the retry loop. */
    public enum Mode {
        /** Through Spring's proxies alone. */
        PROXY,
        /** Through the proxies, and through the woven aspect where they cannot reach. */
        ASPECTJ
    }

    /**
     * The JVM's cache of name look-ups.
     *
     * @param ttl How long the JVM keeps an address. Unset, the JVM's own setting stands.
     * @param negativeTtl How long the JVM keeps a failed look-up. Unset, the JVM's own setting stands.
     */
    public record Dns(@Nullable Duration ttl, @Nullable Duration negativeTtl) {}
}
