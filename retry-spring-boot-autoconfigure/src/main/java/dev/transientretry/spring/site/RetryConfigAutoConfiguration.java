package dev.transientretry.spring.site;

import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetryRuntime;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** The policies, the {@code Retriers} bean, and the runtime that ends all waits when the context closes. */
@AutoConfiguration
public final class RetryConfigAutoConfiguration {

    /** Only Spring makes one. */
    RetryConfigAutoConfiguration() {}

    @Bean
    RetryRuntime transientRetryRuntime(Environment environment, ObjectProvider<ContextCapture> capture) {
        boolean virtual = environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
                && Runtime.version().feature() >= 21;
        ContextCapture contexts = capture.orderedStream()
                .reduce((one, other) -> () -> one.capture().then(other.capture()))
                .orElse(() -> CallerContext.NONE);
        return new RetryRuntime(
                virtual ? new org.springframework.core.task.VirtualThreadTaskExecutor("transient-retry-") : null,
                contexts::capture);
    }

    @Bean
    SiteRegistry transientRetrySites(
            Environment environment, ConfigurableListableBeanFactory beans, RetryRuntime runtime) {
        return new SiteRegistry(environment, beans, runtime);
    }

    @Bean
    static LazyInitializationExcludeFilter transientRetryChecksAreEager() {
        return LazyInitializationExcludeFilter.forBeanTypes(SiteRegistry.class);
    }

    @Bean
    ContextEvents transientRetryContextEvents(ApplicationContext context, RetryRuntime runtime, SiteRegistry sites) {
        return new ContextEvents(context, runtime, sites);
    }
}
