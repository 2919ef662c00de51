package dev.transientretry.spring.config;

import dev.transientretry.Idempotent;
import dev.transientretry.Jitter;
import dev.transientretry.OnTimeout;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.Name;

/**
 * The keys of one policy. One that is null has the default of the core's {@code RetryPolicy}.
 *
 * @param parent Another policy, or a preset (interactive, background, agent), to start from.
 * @param maxAttempts Calls in all, the first included; or unlimited.
 * @param timeout No attempt starts, and no wait ends, after this time. A late success is returned.
 * @param hardTimeout As timeout, and it cuts the running attempt.
 * @param attemptTimeout Cuts one attempt that runs longer.
 * @param onTimeout How a blocking attempt is cut. Abandon needs idempotent to be true.
 * @param backoff The waits between attempts.
 * @param retryOn Exception classes to retry besides the built-in transient faults.
 * @param retryOnlyOn Exception classes to retry, in place of the built-in transient faults and all else.
 * @param fallbackOn Exception classes that a fallback also answers when they are permanent or aborted.
 * @param abortOn Exception classes never to retry.
 * @param retryOnMessage Parts of an exception's message, in any case, that make it transient.
 * @param retryOnStatus The HTTP statuses to retry, such as 429 or 5xx. Replaces the built-in list.
 * @param refusedStatus The HTTP statuses that prove a request did not run. Replaces the built-in list.
 * @param retryOnResult A read-only SpEL condition on the result that asks for another attempt.
 * @param maxRetryAfter A server that asks for a longer wait ends the call.
 * @param idempotent Whether the work is safe to run twice.
 * @param arbiter Name of an Arbiter bean. The policy must also state max-attempts.
 * @param classifier Name of a FaultClassifier bean, which then serves only the policies that name it.
 * @param onGiveUp Whether giving up throws the last failure itself or a TransientFaultException.
 * @param budget The retry budget of each method or retrier.
 * @param breaker Failing fast while the dependency is down.
 * @param hedge Racing a slow attempt with copies of it.
 * @param nested Whether to retry a failure that an inner retry gave up on.
 * @param durable Storing calls that give up, to finish them later.
 */
public record PolicyProperties(
        @Name("extends") @Nullable String parent,

        @Nullable String maxAttempts,
        @Nullable Duration timeout,
        @Nullable Duration hardTimeout,
        @Nullable Duration attemptTimeout,
        @Nullable OnTimeout onTimeout,
        @DefaultValue BackoffKeys backoff,
        @Nullable List<String> retryOn,
        @Nullable List<String> retryOnlyOn,
        @Nullable List<String> fallbackOn,
        @Nullable List<String> abortOn,
        @Nullable List<String> retryOnMessage,

        @Nullable List<String> retryOnStatus,

        @Nullable List<String> refusedStatus,
        @Nullable String retryOnResult,
        @Nullable Duration maxRetryAfter,
        @Nullable Idempotent idempotent,
        @Nullable String arbiter,
        @Nullable String classifier,
        @Nullable OnGiveUp onGiveUp,
        @DefaultValue BudgetKeys budget,
        @DefaultValue BreakerKeys breaker,
        @DefaultValue HedgeKeys hedge,
        @Nullable Nested nested,
        @DefaultValue Durable durable) {

    /** What giving up throws. */
    public enum OnGiveUp {
        RETHROW,
        WRAP
    }

    /** What to do with a failure that an inner retry gave up on. */
    public enum Nested {
        SKIP,
        RETRY
    }

    /** The stock backoffs. */
    public enum BackoffType {
        CONSTANT,
        INCREMENTAL,
        LINEAR,
        EXPONENTIAL,
        FIBONACCI,
        RANDOM
    }

    /** What happens to a call when its policy's backlog is full. */
    public enum WhenFull {
        REJECT,
        DROP_OLDEST
    }

    /**
     * The waits between attempts.
     *
     * @param type The series of waits.
     * @param delay The wait that the series starts from.
     * @param multiplier The growth of an exponential series; 1 or more.
     * @param step What each retry adds to an incremental series.
     * @param offset Added to every wait. Jitter never goes below it.
     * @param maxDelay Caps every wait but one that a server asks for.
     * @param jitter How much chance shortens a wait. Equal for an exponential series, else none.
     * @param immediateFirstRetry Whether the first retry after a connection fault has no wait.
     * @param bean Name of a Backoff bean, in place of a type.
     */
    public record BackoffKeys(
            @Nullable BackoffType type,
            @Nullable Duration delay,
            @Nullable Double multiplier,
            @Nullable Duration step,
            @Nullable Duration offset,
            @Nullable Duration maxDelay,
            @Nullable Jitter jitter,
            @Nullable Boolean immediateFirstRetry,
            @Nullable String bean) {}

    /**
     * The retry budget.
     *
     * @param enabled Whether retries are limited by a budget.
     * @param reserve The retries that a full budget holds.
     * @param ratio The retries that each successful call earns.
     * @param minPerSecond The retries that each second earns.
     */
    public record BudgetKeys(
            @Nullable Boolean enabled,
            @Nullable Integer reserve,
            @Nullable Double ratio,
            @Nullable Double minPerSecond) {}

    /**
     * The circuit breaker.
     *
     * @param enabled Whether calls give up at once while the dependency is down. False, but true for a durable policy.
     * @param failureRatio The share of calls that opens the breaker by giving up on transient faults.
     * @param minCalls The fewest calls in the window that can open it.
     * @param window How far back calls are counted.
     * @param openFor The pause after which one call probes. A success closes the breaker.
     */
    public record BreakerKeys(
            @Nullable Boolean enabled,
            @Nullable Double failureRatio,
            @Nullable Integer minCalls,
            @Nullable Duration window,
            @Nullable Duration openFor) {}

    /**
     * Hedging.
     *
     * @param after Starts another copy of an attempt that has not answered after this long.
     * @param max The most further copies of one attempt.
     */
    public record HedgeKeys(
            @Nullable Duration after, @Nullable Integer max) {}

    /**
     * Durable retry.
     *
     * @param enabled Whether a call that gives up is stored and finished later. Needs idempotent to be true.
     * @param schedule The policy that paces stored calls.
     * @param maxStored The most calls of this policy in the database, dead letters included.
     * @param whenFull What happens to a call past that limit.
     */
    public record Durable(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("agent") String schedule,
            @DefaultValue("100000") int maxStored,
            @DefaultValue("reject") WhenFull whenFull) {}
}
