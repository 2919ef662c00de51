package dev.transientretry.spring.actuate;

import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.site.SiteRegistry;
import dev.transientretry.spring.watch.Watchers;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** The endpoint and what it counts, both only where the endpoint is exposed. */
@AutoConfiguration
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnRetryEnabled
public final class RetryEndpointAutoConfiguration {

    RetryEndpointAutoConfiguration() {}

    @Bean
    @ConditionalOnAvailableEndpoint(TransientRetryEndpoint.class)
    CallHistory transientRetryCallHistory() {
        return new CallHistory();
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    TransientRetryEndpoint transientRetryEndpoint(SiteRegistry sites, CallHistory history, Watchers watchers) {
        return new TransientRetryEndpoint(sites, history, watchers);
    }
}
