package dev.transientretry.spring.tracing;

import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.site.ContextCapture;
import dev.transientretry.spring.site.SiteMonitors;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.util.function.SingletonSupplier;

/** Traces retries, if the application has a {@link Tracer}. */
@AutoConfiguration
@ConditionalOnClass(Tracer.class)
@ConditionalOnRetryEnabled
public final class RetryTracingAutoConfiguration {

    RetryTracingAutoConfiguration() {}

    @Bean
    SiteMonitors transientRetrySpans(ObjectProvider<Tracer> tracers) {
        return site -> {
            Tracer tracer = tracers.getIfUnique();
            return tracer == null ? null : new RetrySpans(tracer);
        };
    }

    /** context-propagation carries an observation, but not a span that was opened on the tracer itself. */
    @Bean
    @Order(0)
    ContextCapture transientRetrySpanCapture(ObjectProvider<Tracer> tracers) {
        SingletonSupplier<Tracer> lazy = SingletonSupplier.of(() -> tracers.getIfUnique(() -> Tracer.NOOP));
        return () -> {
            Tracer tracer = lazy.obtain();
            Span span = tracer.currentSpan();
            return span == null || span.isNoop() ? CallerContext.NONE : () -> tracer.withSpan(span)::close;
        };
    }
}
