package dev.transientretry.internal.engine;

import dev.transientretry.Idempotent;
import dev.transientretry.internal.scope.AttemptScope;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The times of one call: when it and its current step began, what it has waited, and what its limits leave. */
final class Timeline {

    private final Plan plan;
    private long start;

    /** When the running attempt or wait began. */
    private long stepStart;

    private long lastWait;
    private long totalWait;

    Timeline(Plan plan, long start) {
        this.plan = plan;
        this.start = start;
        this.stepStart = start;
    }

    long start() {
        return start;
    }

    long stepStart() {
        return stepStart;
    }

    /** Moves the start back, for a call that began before it was stored. */
    void age(Duration age) {
        start -= TimeUnit.NANOSECONDS.convert(age);
    }

    void beginStep() {
        stepStart = plan.now();
    }

    long sinceStart(long now) {
        return now - start;
    }

    long sinceStep(long now) {
        return now - stepStart;
    }

    void waited(long nanos) {
        lastWait = nanos;
        totalWait = nanos > Long.MAX_VALUE - totalWait ? Long.MAX_VALUE : totalWait + nanos;
    }

    Duration lastWait() {
        return Duration.ofNanos(lastWait);
    }

    Duration totalWait() {
        return Duration.ofNanos(totalWait);
    }

    /** The time until the call's own timeout. */
    long remaining() {
        return plan.callLimit == AttemptScope.NO_LIMIT
                ? AttemptScope.NO_LIMIT
                : plan.callLimit - sinceStart(plan.now());
    }

    /** How long the running attempt may last in all before it is stopped. */
    long attemptLimit() {
        return attemptLimit(plan.hardLimit);
    }

    long leftOfAttempt() {
        return attemptLimit() - sinceStep(plan.now());
    }

    /** The scope of the attempt that has just begun. */
    AttemptScope newScope(@Nullable AttemptScope enclosing, @Nullable AttemptScope previous, int attempt) {
        boolean idempotent = plan.policy.idempotent() == Idempotent.TRUE;
        return new AttemptScope(
                enclosing, previous, idempotent, attempt, plan.clock, stepStart, attemptLimit(plan.callLimit));
    }

    private long attemptLimit(long callLimit) {
        return Math.min(
                plan.attemptLimit, callLimit == AttemptScope.NO_LIMIT ? callLimit : callLimit - sinceStart(stepStart));
    }
}
