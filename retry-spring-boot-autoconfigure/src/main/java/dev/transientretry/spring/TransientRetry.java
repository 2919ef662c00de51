package dev.transientretry.spring;

import dev.transientretry.Idempotent;
import dev.transientretry.RetryPolicy;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Retries the method when it fails for a transient reason and running it again is safe.
 *
 * <p>It goes on a method, a class (for its public methods), an interface or another annotation, and the most specific
 * one wins. An attribute left at its default takes its value from the policy. A method that returns a
 * {@code CompletionStage}, {@code Mono} or {@code Flux}, or is a Kotlin {@code suspend} function, is retried when that
 * completes.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface TransientRetry {

    /** The name of a policy under {@code transient-retry.policies}, or of a preset. It may hold <code>${…}</code>. Default: the defaults. */
    String value() default "";

    /** Calls in all, the first included; 1 or more, or {@link RetryPolicy#UNLIMITED}. */
    int maxAttempts() default Integer.MIN_VALUE;

    /**
     * <b>Adds</b> to the built-in transient faults; it does not restrict retrying to these types. A type matches
     * anywhere in the cause chain. The list replaces the policy's {@code retry-on}.
     */
    Class<? extends Throwable>[] retryOn() default {};

    /** Retries these types, anywhere in the cause chain, and nothing else. The list replaces the policy's {@code retry-only-on}. */
    Class<? extends Throwable>[] retryOnlyOn() default {};

    /** Never retried, wherever in the cause chain. The list replaces the policy's {@code abort-on}. */
    Class<? extends Throwable>[] abortOn() default {};

    /** The first wait, with a unit, such as {@code 500ms} or <code>${shop.delay}</code>. */
    String delay() default "";

    /** What each wait is multiplied by; 1 or more. It makes the backoff exponential. */
    double multiplier() default Double.NaN;

    /** The longest wait, written as {@link #delay} is. */
    String maxDelay() default "";

    /** The time after which no attempt starts, written as {@link #delay} is. */
    String timeout() default "";

    /** Whether the method is safe to run twice. {@link Idempotent#AUTO} leaves it to the policy. */
    Idempotent idempotent() default Idempotent.AUTO;

    /**
     * The name of a method of the same bean that answers when the call gives up. It takes the same arguments and,
     * optionally, the failure as its first or last; or the failure alone. Overloads are chosen by the failure's type; the one without it also serves
     * a rejected result.
     */
    String fallback() default "";

    /** The fallback also answers these when they are permanent or aborted. The list replaces the policy's {@code fallback-on}. */
    Class<? extends Throwable>[] fallbackOn() default {};
}
