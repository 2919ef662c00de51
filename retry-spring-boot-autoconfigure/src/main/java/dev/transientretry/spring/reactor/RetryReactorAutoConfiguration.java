package dev.transientretry.spring.reactor;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spring.aop.MethodDriver;
import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The drivers of reactive methods. */
@AutoConfiguration
@ConditionalOnClass(Mono.class)
public final class RetryReactorAutoConfiguration {

    RetryReactorAutoConfiguration() {}

    @Bean
    MethodDriver transientRetryPublisherDriver() {
        return new PublisherDriver();
    }

    /**
     * Takes an attempt along to the work that it schedules, as with {@code subscribeOn}, so that its effects and steps are seen.
     * Work that is scheduled outside an attempt is left as it is.
     */
    @Bean
    @Lazy(false)
    @ConditionalOnRetryEnabled
    DisposableBean transientRetryScheduleHook() {
        String key = "transient-retry-" + System.identityHashCode(this);
        Schedulers.onScheduleHook(key, work -> {
            RetryContext attempt = AttemptBinding.current();
            return attempt == null ? work : () -> AttemptBinding.run(attempt, work);
        });
        return () -> Schedulers.resetOnScheduleHook(key);
    }

    @Bean
    @ConditionalOnClass(name = {"kotlinx.coroutines.reactor.MonoKt", "kotlin.reflect.full.KCallables"})
    MethodDriver transientRetryCoroutineDriver() {
        return new CoroutineDriver();
    }
}
