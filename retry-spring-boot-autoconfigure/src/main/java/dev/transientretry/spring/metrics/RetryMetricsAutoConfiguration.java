package dev.transientretry.spring.metrics;

import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.site.SiteMonitors;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Gives every site its meters, if the application has a {@link MeterRegistry}. */
@AutoConfiguration
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnRetryEnabled
public final class RetryMetricsAutoConfiguration {

    RetryMetricsAutoConfiguration() {}

    @Bean
    SiteMonitors transientRetryMeters(ObjectProvider<MeterRegistry> registries) {
        // Overloads, and classes of one simple name, have the same tags and so must share their meters.
        Map<Tags, SiteMeters> byTags = new ConcurrentHashMap<>();
        return site -> {
            MeterRegistry registry = registries.getIfUnique();
            if (registry == null) {
                return null;
            }
            Tags tags = Tags.of("policy", site.policy().name(), "method", site.method());
            return byTags.computeIfAbsent(tags, unused -> new SiteMeters(registry, tags))
                    .add(site);
        };
    }
}
