package dev.transientretry;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to retry, how often and how long to wait. Immutable and thread-safe; start from {@link #builder()}. */
public final class RetryPolicy {

    /** The {@link #maxAttempts()} of a policy with no attempt limit. */
    public static final int UNLIMITED = Integer.MAX_VALUE;

    /** The delay of the default backoff. */
    public static final Duration DEFAULT_DELAY = Duration.ofMillis(200);

    private static final int DEFAULT_ATTEMPTS = 4;

    /** A private copy, which nothing changes. */
    private final Builder settings;

    private final WaitCalculator waits;

    private RetryPolicy(Builder settings) {
        this.settings = settings;
        Series series = Series.of(settings.backoff);
        this.waits = new WaitCalculator(
                series,
                TimeUnit.NANOSECONDS.convert(settings.offset),
                settings.maxDelay == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(settings.maxDelay),
                settings.jitter == null ? series.jitter() : settings.jitter);
        Require.that(waits.offset() <= waits.cap(), "offset must not be above max-delay: lower it or raise max-delay");
        Require.that(
                settings.arbiter == null || settings.maxAttempts != null,
                "a policy with an arbiter must state max-attempts: set a number, or unlimited to leave stopping to the arbiter");
        Require.that(
                !series.grows() || settings.maxDelay != null || isLimited() || settings.arbiter != null,
                "the waits would grow without end: set max-delay, a timeout or max-attempts");
        Require.that(
                settings.onTimeout != OnTimeout.ABANDON || settings.idempotent == Idempotent.TRUE,
                "on-timeout abandon lets attempts overlap: set idempotent to true, or use interrupt");
        Require.that(
                settings.hedge == null || settings.idempotent != Idempotent.FALSE,
                "hedging runs the work twice at once, but idempotent is false: remove hedge.after, or set idempotent to true");
    }

    /** A builder that starts from the defaults: 4 attempts, exponential backoff from 200 ms, no timeout. */
    public static Builder builder() {
        return new Builder();
    }

    /** A builder that starts from this policy. */
    public Builder toBuilder() {
        return settings.copy();
    }

    /** Attempts in all, the first included, or {@link #UNLIMITED}. */
    public int maxAttempts() {
        return settings.maxAttempts == null ? DEFAULT_ATTEMPTS : settings.maxAttempts;
    }

    /** Whether the policy limits the attempts or the time of a call. */
    public boolean isLimited() {
        return maxAttempts() != UNLIMITED || timeout() != null || hardTimeout() != null;
    }

    /** Draws the wait before retry number {@code retry}, from 1, with offset, cap and jitter applied. */
    public Duration waitBefore(int retry) {
        return Duration.ofNanos(waits.draw(retry, settings.random));
    }

    /** As {@link #waitBefore}, without the jitter. */
    public Duration longestWaitBefore(int retry) {
        return Duration.ofNanos(waits.longest(retry, settings.random));
    }

    /** The jitter in effect. */
    public Jitter jitter() {
        return waits.jitter();
    }

    /** The HTTP statuses that are retried. */
    public Set<Integer> retryOnStatus() {
        return settings.retryOnStatus;
    }

    /** The HTTP statuses that prove a request did not run. */
    public Set<Integer> refusedStatus() {
        return settings.refusedStatus;
    }

    /** The name in meters, logs and events. */
    public String name() {
        return settings.name;
    }

    /** The soft timeout, or null. */
    public @Nullable Duration timeout() {
        return settings.timeout;
    }

    /** The timeout that also cuts the running attempt, or null. */
    public @Nullable Duration hardTimeout() {
        return settings.hardTimeout;
    }

    /** The limit on one attempt, or null. */
    public @Nullable Duration attemptTimeout() {
        return settings.attemptTimeout;
    }

    /** How a blocking attempt is cut. */
    public OnTimeout onTimeout() {
        return settings.onTimeout;
    }

    /** Whether the first retry after a connection fault has no wait. */
    public boolean immediateFirstRetry() {
        return settings.immediateFirstRetry;
    }

    /** The longest wait that a server may ask for. */
    public Duration maxRetryAfter() {
        return settings.maxRetryAfter;
    }

    /** The condition that rejects a result, or null. */
    public @Nullable Predicate<@Nullable Object> retryOnResult() {
        return settings.retryOnResult;
    }

    /** Whether the work is safe to repeat. */
    public Idempotent idempotent() {
        return settings.idempotent;
    }

    /** The arbiter, or null. */
    public @Nullable Arbiter arbiter() {
        return settings.arbiter;
    }

    /** Whether giving up throws a {@link TransientFaultException}. */
    public boolean wrapOnGiveUp() {
        return settings.wrapOnGiveUp;
    }

    /** The size of the retry budget, or null if there is none. */
    public @Nullable Budget budget() {
        return settings.budget;
    }

    /** When the circuit breaker opens, or null if there is none. */
    public @Nullable Breaker breaker() {
        return settings.breaker;
    }

    /** When a slow attempt gets another copy, or null if never. */
    public @Nullable Hedge hedge() {
        return settings.hedge;
    }

    /** Whether a failure that an inner retry gave up on is retried. */
    public boolean retryNested() {
        return settings.retryNested;
    }

    /** The hook before attempt 1, or null. */
    public @Nullable VoidTask<?> first() {
        return settings.first;
    }

    /** The hook at the end of the call, or null. */
    public @Nullable Runnable last() {
        return settings.last;
    }

    /** The source of injected failures, or null. */
    public @Nullable FaultInjector faultInjector() {
        return settings.faultInjector;
    }

    /** The time that calls run on. */
    public RetryClock clock() {
        return settings.clock;
    }

    /** The failures that are retried besides the built-in transient ones. */
    public List<Class<? extends Throwable>> retryOn() {
        return settings.retryOn;
    }

    /** If not empty, the only failures that are retried. */
    public List<Class<? extends Throwable>> retryOnlyOn() {
        return settings.retryOnlyOn;
    }

    /** The failures that a fallback answers even when they are permanent or aborted. */
    public List<Class<? extends Throwable>> fallbackOn() {
        return settings.fallbackOn;
    }

    /** The failures that are never retried. */
    public List<Class<? extends Throwable>> abortOn() {
        return settings.abortOn;
    }

    /** The lower-case parts of a message that make a failure transient. */
    public List<String> retryOnMessage() {
        return settings.retryOnMessage;
    }

    /** The user's classifiers, in order. */
    public List<FaultClassifier> classifiers() {
        return settings.classifiers;
    }

    /** The listeners, in order. */
    public List<RetryListener> listeners() {
        return settings.listeners;
    }

    /** Collects a policy's settings. A value out of range throws {@link IllegalArgumentException}. Not thread-safe. */
    public static final class Builder implements Cloneable {

        private @Nullable Integer maxAttempts;
        private Set<Integer> retryOnStatus = Set.of(408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529);
        private Set<Integer> refusedStatus = Set.of(425, 429);
        private String name = "default";
        private @Nullable Duration timeout;
        private @Nullable Duration hardTimeout;
        private @Nullable Duration attemptTimeout;
        private OnTimeout onTimeout = OnTimeout.INTERRUPT;
        private Backoff backoff = Backoff.exponential(DEFAULT_DELAY);
        private Duration offset = Duration.ZERO;
        private @Nullable Duration maxDelay;
        private @Nullable Jitter jitter;
        private boolean immediateFirstRetry;
        private Duration maxRetryAfter = Duration.ofSeconds(30);
        private @Nullable Predicate<@Nullable Object> retryOnResult;
        private Idempotent idempotent = Idempotent.AUTO;
        private @Nullable Arbiter arbiter;
        private boolean wrapOnGiveUp;
        private @Nullable Budget budget = Budget.DEFAULT;
        private @Nullable Breaker breaker;
        private @Nullable Hedge hedge;
        private boolean retryNested;
        private @Nullable VoidTask<?> first;
        private @Nullable Runnable last;
        private @Nullable FaultInjector faultInjector;
        private RetryClock clock = RetryClock.SYSTEM;
        private RandomGenerator random = () -> ThreadLocalRandom.current().nextLong();
        private List<Class<? extends Throwable>> retryOn = List.of();
        private List<Class<? extends Throwable>> retryOnlyOn = List.of();
        private List<Class<? extends Throwable>> fallbackOn = List.of();
        private List<Class<? extends Throwable>> abortOn = List.of();
        private List<String> retryOnMessage = List.of();
        private List<FaultClassifier> classifiers = List.of();
        private List<RetryListener> listeners = List.of();

        private Builder() {}

        /** Attempts in all, the first included; 1 or more. Default: 4. */
        public Builder maxAttempts(int maxAttempts) {
            Require.atLeast("max-attempts", maxAttempts, 1);
            this.maxAttempts = maxAttempts;
            return this;
        }

        /** No attempt limit. */
        public Builder unlimitedAttempts() {
            return maxAttempts(UNLIMITED);
        }

        /**
         * <b>Adds</b> to the built-in transient faults; it does not restrict retrying to these types. A type matches anywhere
         * in the cause chain, and is retried even if an unknown operation threw it. A later call replaces the list.
         */
        @SafeVarargs
        public final Builder retryOn(Class<? extends Throwable>... types) {
            return retryOn(List.of(types));
        }

        /** As {@link #retryOn(Class...)}. */
        public Builder retryOn(List<Class<? extends Throwable>> types) {
            this.retryOn = List.copyOf(types);
            return this;
        }

        /** Retries these types, anywhere in the cause chain, and no other failure or status. Repeat safety still holds. A later call replaces the list. */
        @SafeVarargs
        public final Builder retryOnlyOn(Class<? extends Throwable>... types) {
            return retryOnlyOn(List.of(types));
        }

        /** As {@link #retryOnlyOn(Class...)}. */
        public Builder retryOnlyOn(List<Class<? extends Throwable>> types) {
            this.retryOnlyOn = List.copyOf(types);
            return this;
        }

        /** Has an annotated method's fallback also answer these types when they are permanent or aborted. A later call replaces the list. */
        public Builder fallbackOn(List<Class<? extends Throwable>> types) {
            this.fallbackOn = List.copyOf(types);
            return this;
        }

        /** Never retries these types, wherever they stand in the cause chain. A later call replaces the list. */
        @SafeVarargs
        public final Builder abortOn(Class<? extends Throwable>... types) {
            return abortOn(List.of(types));
        }

        /** As {@link #abortOn(Class...)}. */
        public Builder abortOn(List<Class<? extends Throwable>> types) {
            this.abortOn = List.copyOf(types);
            return this;
        }

        /** Also retries a failure with one of these in a message of its cause chain, in any case. None may be blank. */
        public Builder retryOnMessage(String... parts) {
            Require.that(Stream.of(parts).noneMatch(String::isBlank), "retry-on-message must not hold a blank text");
            this.retryOnMessage =
                    Stream.of(parts).map(part -> part.toLowerCase(Locale.ROOT)).toList();
            return this;
        }

        /** Replaces the HTTP statuses that are retried; each is 300 to 599. Default: 408, 425, 429, 500, 502 to 504, 520 to 524, 529. */
        public Builder retryOnStatus(int... statuses) {
            this.retryOnStatus = statuses("retry-on-status", statuses);
            return this;
        }

        /**
         * Replaces the statuses that prove a request did not run, so that even a POST is retried after them; each is 300 to 599.
         * Default: 425, 429. A 503 also proves it if it has {@code Retry-After} and no sign of a proxy.
         */
        public Builder refusedStatus(int... statuses) {
            this.refusedStatus = statuses("refused-status", statuses);
            return this;
        }

        /** Adds a classifier, after those added before. */
        public Builder classifier(FaultClassifier classifier) {
            this.classifiers = with(classifiers, classifier);
            return this;
        }

        /** Adds a listener, after those added before. */
        public Builder listener(RetryListener listener) {
            this.listeners = with(listeners, listener);
            return this;
        }

        /** The name in meters, logs and events. Default: {@code default}. */
        public Builder name(String name) {
            this.name = requireNonNull(name);
            return this;
        }

        /** No attempt starts, and no wait ends, after this time. A late success is returned. Default: none. */
        public Builder timeout(@Nullable Duration timeout) {
            Require.positive("timeout", timeout);
            this.timeout = timeout;
            return this;
        }

        /** As {@link #timeout}, and it cuts the running attempt. Default: none. */
        public Builder hardTimeout(@Nullable Duration hardTimeout) {
            Require.positive("hard-timeout", hardTimeout);
            this.hardTimeout = hardTimeout;
            return this;
        }

        /** Cuts an attempt that runs longer, with an {@link AttemptTimeoutException}. Default: none. */
        public Builder attemptTimeout(@Nullable Duration attemptTimeout) {
            Require.positive("attempt-timeout", attemptTimeout);
            this.attemptTimeout = attemptTimeout;
            return this;
        }

        /** How a blocking attempt is cut. Default: {@link OnTimeout#INTERRUPT}. */
        public Builder onTimeout(OnTimeout onTimeout) {
            this.onTimeout = requireNonNull(onTimeout);
            return this;
        }

        /** The series of waits. Default: exponential from 200 ms, doubling. */
        public Builder backoff(Backoff backoff) {
            this.backoff = requireNonNull(backoff);
            return this;
        }

        /** Added to every wait; jitter never goes below it. Default: zero. */
        public Builder offset(Duration offset) {
            Require.notNegative("offset", offset);
            this.offset = offset;
            return this;
        }

        /** Caps every wait but one that a server asks for. Default: no cap. */
        public Builder maxDelay(@Nullable Duration maxDelay) {
            if (maxDelay != null) {
                Require.notNegative("max-delay", maxDelay);
            }
            this.maxDelay = maxDelay;
            return this;
        }

        /** Default, or when null: {@link Jitter#EQUAL} for an exponential backoff, else {@link Jitter#NONE}. */
        public Builder jitter(@Nullable Jitter jitter) {
            this.jitter = jitter;
            return this;
        }

        /** Puts a zero wait in front of the series when the first failure is a connection fault. Default: false. */
        public Builder immediateFirstRetry(boolean immediateFirstRetry) {
            this.immediateFirstRetry = immediateFirstRetry;
            return this;
        }

        /** A server that asks for a longer wait ends the call. Default: 30 s. */
        public Builder maxRetryAfter(Duration maxRetryAfter) {
            Require.notNegative("max-retry-after", maxRetryAfter);
            this.maxRetryAfter = maxRetryAfter;
            return this;
        }

        /** Retries while the result meets the condition. Such polling takes nothing from the budget. Default: none. */
        public Builder retryOnResult(@Nullable Predicate<@Nullable Object> retryOnResult) {
            this.retryOnResult = retryOnResult;
            return this;
        }

        /** Whether the work is safe to repeat. Default: {@link Idempotent#AUTO}. */
        public Builder idempotent(Idempotent idempotent) {
            this.idempotent = requireNonNull(idempotent);
            return this;
        }

        /** Judges each attempt. A policy with an arbiter must state its attempt limit. Default: none. */
        public Builder arbiter(@Nullable Arbiter arbiter) {
            this.arbiter = arbiter;
            return this;
        }

        /** Giving up throws a {@link TransientFaultException} in place of the last failure or result. Default: false. */
        public Builder wrapOnGiveUp(boolean wrapOnGiveUp) {
            this.wrapOnGiveUp = wrapOnGiveUp;
            return this;
        }

        /** The size of the retry budget, or null for none. Default: {@link Budget#DEFAULT}. */
        public Builder budget(@Nullable Budget budget) {
            this.budget = budget;
            return this;
        }

        /** A circuit breaker, such as {@link Breaker#DEFAULT}, which fails calls at once while the dependency is down. Default: none. */
        public Builder breaker(@Nullable Breaker breaker) {
            this.breaker = breaker;
            return this;
        }

        /** Races a slow attempt with copies of it. It needs {@link Idempotent#TRUE}, and a blocking call also {@link OnTimeout#ABANDON}. Default: none. */
        public Builder hedge(@Nullable Hedge hedge) {
            this.hedge = hedge;
            return this;
        }

        /** Retries a failure even though an inner retry gave up on it. Default: false. */
        public Builder retryNested(boolean retryNested) {
            this.retryNested = retryNested;
            return this;
        }

        /** Runs once before attempt 1. If it throws, the call fails with that and makes no attempt. */
        public Builder first(@Nullable VoidTask<?> first) {
            this.first = first;
            return this;
        }

        /** Runs once at the end of every call, however it ends. If it throws, that is logged and the result stands. */
        public Builder last(@Nullable Runnable last) {
            this.last = last;
            return this;
        }

        /** Fails attempts on purpose, for tests. Default: none. */
        public Builder faultInjector(@Nullable FaultInjector faultInjector) {
            this.faultInjector = faultInjector;
            return this;
        }

        /** The time that calls run on. Default: {@link RetryClock#SYSTEM}. */
        public Builder clock(RetryClock clock) {
            this.clock = requireNonNull(clock);
            return this;
        }

        /** The source of jitter; it must be thread-safe, as {@link java.util.Random} is. Default: thread-local. */
        public Builder random(RandomGenerator random) {
            this.random = requireNonNull(random);
            return this;
        }

        /** Takes the attempt limit, the timeout, the waits and the arbiter of {@code schedule}, and keeps all else. */
        public Builder pacedBy(RetryPolicy schedule) {
            Builder other = schedule.settings;
            maxAttempts = other.maxAttempts;
            timeout = other.timeout;
            hardTimeout = other.hardTimeout;
            backoff = other.backoff;
            offset = other.offset;
            maxDelay = other.maxDelay;
            jitter = other.jitter;
            immediateFirstRetry = other.immediateFirstRetry;
            maxRetryAfter = other.maxRetryAfter;
            arbiter = other.arbiter;
            return this;
        }

        /**
         * Makes the policy.
         *
         * @throws IllegalArgumentException if the settings contradict each other
         */
        public RetryPolicy build() {
            return new RetryPolicy(copy());
        }

        /** A shallow copy is a whole one, since every field holds an immutable value or the user's own object. */
        private Builder copy() {
            try {
                return (Builder) super.clone();
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }

        private static Set<Integer> statuses(String key, int[] statuses) {
            for (int status : statuses) {
                Require.that(status >= 300 && status <= 599, key + " must be 300 to 599, but holds " + status);
            }
            return IntStream.of(statuses).boxed().collect(Collectors.toUnmodifiableSet());
        }

        private static <T> List<T> with(List<T> list, T added) {
            return Stream.concat(list.stream(), Stream.of(requireNonNull(added)))
                    .toList();
        }
    }
}
