package dev.transientretry.spring.context;

import dev.transientretry.spring.site.ContextCapture;
import io.micrometer.context.ContextSnapshotFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Captures callers' contexts through Micrometer's context-propagation. */
@AutoConfiguration
@ConditionalOnClass(ContextSnapshotFactory.class)
public final class RetryContextAutoConfiguration {

    RetryContextAutoConfiguration() {}

    @Bean
    ContextCapture transientRetryContextCapture() {
        return new PropagatedContext();
    }

    @Bean
    ContextCapture transientRetryLocaleCapture() {
        return RequestCapture.locale();
    }

    @Bean
    @ConditionalOnClass(
            name = {"jakarta.servlet.Servlet", "org.springframework.web.context.request.RequestContextHolder"})
    ContextCapture transientRetryRequestCapture() {
        return RequestCapture.Servlets.attributes();
    }
}
