package dev.transientretry.spring.http;

import dev.transientretry.spring.client.restclient.RestClientWatcher;
import dev.transientretry.spring.client.webclient.WebClientWatcher;
import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.watch.Watchers;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer;

/** Watches the HTTP clients that are no beans: Feign's, and those of HTTP service groups. */
@AutoConfiguration
@ConditionalOnRetryEnabled
public final class RetryHttpAutoConfiguration {

    RetryHttpAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "feign.Capability")
    static class ForFeign {

        @Bean
        FeignWatcher transientRetryFeignWatcher(Watchers watchers) {
            return new FeignWatcher(watchers.enlist("feign", "transientRetryFeignWatcher"));
        }
    }

    /** These run last, when a builder has all that the application gives it. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClientHttpServiceGroupConfigurer.class)
    static class ForRestClientGroups {

        @Bean
        RestClientHttpServiceGroupConfigurer transientRetryRestClientGroups(Watchers watchers) {
            return groups -> groups.forEachClient((group, builder) -> {
                if (watchers.enlist("rest-client", "group " + group.name())) {
                    RestClientWatcher.fit(builder);
                }
            });
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebClientHttpServiceGroupConfigurer.class)
    static class ForWebClientGroups {

        @Bean
        WebClientHttpServiceGroupConfigurer transientRetryWebClientGroups(Watchers watchers) {
            return groups -> groups.forEachClient((group, builder) -> {
                if (watchers.enlist("web-client", "group " + group.name())) {
                    WebClientWatcher.fit(builder);
                }
            });
        }
    }
}
