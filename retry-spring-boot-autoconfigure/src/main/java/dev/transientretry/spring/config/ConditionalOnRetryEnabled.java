package dev.transientretry.spring.config;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;

/** Matches unless {@code transient-retry.enabled} is false. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Conditional(ConditionalOnRetryEnabled.Enabled.class)
public @interface ConditionalOnRetryEnabled {

    /** Reads the key as all others are read, so that {@code off} and {@code no} count too. */
    final class Enabled implements Condition {
        @Override
        public boolean matches(ConditionContext context, org.springframework.core.type.AnnotatedTypeMetadata metadata) {
            return Settings.read(context.getEnvironment()).global().enabled();
        }
    }
}
