package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryClock;
import dev.transientretry.RetryContext;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, as the code inside it sees it, and where that code leaves its traces: evidence of effects, and failures
 * that an inner retry gave up on. Thread-safe, since an attempt may spread over threads.
 */
public final class AttemptScope implements RetryContext {

    /** A time limit that is never reached. */
    static final long NO_LIMIT = Long.MAX_VALUE;

    private static final VarHandle KEY = Handles.field(MethodHandles.lookup(), "key", String.class);
    private static final VarHandle TRACES = Handles.field(MethodHandles.lookup(), "traces", EffectLog.class);
    private static final VarHandle ENDED = Handles.field(MethodHandles.lookup(), "ended", boolean.class);

    final @Nullable AttemptScope parent;

    /** Whether the call is declared idempotent, so that its effects are no evidence for the calls around it. */
    final boolean shields;

    /** The first attempt of the same call, which holds the key; null in that attempt. */
    private final @Nullable AttemptScope first;

    private final int attempt;
    private final RetryClock clock;
    private final long start;
    private final long limit;

    private volatile @Nullable String key;
    private volatile @Nullable EffectLog traces;
    private volatile boolean ended;

    /** Set and read on the attempt's own thread. */
    @Nullable
    TimeoutInterrupt cut;

    AttemptScope(
            @Nullable AttemptScope parent,
            @Nullable AttemptScope previous,
            boolean shields,
            int attempt,
            RetryClock clock,
            long start,
            long limit) {
        this.parent = parent;
        this.first = previous == null || previous.first == null ? previous : previous.first;
        this.shields = shields;
        this.attempt = attempt;
        this.clock = clock;
        this.start = start;
        this.limit = limit;
    }

    /** Stands for the attempts that a stored call made before, so that later ones carry its key. */
    static AttemptScope ofStoredCall(int attempts, String key) {
        AttemptScope frame = new AttemptScope(null, null, true, attempts, RetryClock.SYSTEM, 0, NO_LIMIT);
        frame.key = key;
        return frame;
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public Optional<Duration> remaining() {
        long nanos = remainingNanos();
        return nanos == NO_LIMIT ? Optional.empty() : Optional.of(Duration.ofNanos(Math.max(0, nanos)));
    }

    @Override
    public String idempotencyKey() {
        if (first != null) {
            return first.idempotencyKey();
        }
        if (key == null) {
            KEY.compareAndSet(this, null, UUID.randomUUID().toString());
        }
        return requireNonNull(key);
    }

    @Override
    public void recordEffect(String description) {
        Effect unused = beginEffect(description, null);
    }

    /**
     * Records that something which changes the world is about to happen. It counts as evidence at once, since the attempt
     * may be cut before its outcome is known.
     *
     * @param description words for the log, with no secret in them
     * @param idempotencyKey the key that the operation carries, if any
     * @throws CancellationException if the attempt timed out and is being retried, so that the effect must not happen
     */
    public Effect beginEffect(String description, @Nullable String idempotencyKey) {
        Effect effect = noteEffect(description, idempotencyKey);
        if (effect.comesTooLate()) {
            effect.retract();
            throw new CancellationException(
                    "The attempt timed out and was retried, so it may no longer begin " + description);
        }
        return effect;
    }

    /** As {@link #beginEffect}, for what is already under way and cannot be refused. */
    public Effect noteEffect(String description, @Nullable String idempotencyKey) {
        List<EffectLog> marked = new ArrayList<>(2);
        for (AttemptScope frame = this; frame != null; frame = frame.parent) {
            // A call's own key protects that call alone: run again from outside, it would get another key.
            if (!frame.isProtectedBy(idempotencyKey)) {
                marked.add(frame.traces());
                if (frame.shields) {
                    break;
                }
            }
        }
        return new Effect(description, marked);
    }

    /**
     * Says that a watcher saw the HTTP request behind this failure or response, and recorded its effect if it had one.
     * The method that the failure names is then not read as evidence, nor is its absence warned about.
     */
    public void watched(Object failureOrResponse) {
        for (AttemptScope frame = this; frame != null; frame = frame.parent) {
            frame.traces().watched(failureOrResponse);
        }
    }

    /** Whether this attempt is running within the other one. */
    public boolean isInside(AttemptScope other) {
        return !ended && parent != null && (parent.equals(other) || parent.isInside(other));
    }

    /**
     * This attempt or the nearest enclosing one that is still running. Work that outlives an attempt is not in it, unless a
     * retry has overtaken it and its effects are to be refused.
     */
    @Nullable
    AttemptScope running() {
        AttemptScope frame = this;
        while (frame != null && frame.ended && !frame.isOvertaken()) {
            frame = frame.parent;
        }
        return frame;
    }

    void end() {
        ENDED.setRelease(this, true);
    }

    long remainingNanos() {
        long own = limit == NO_LIMIT ? NO_LIMIT : limit - (clock.nanoTime() - start);
        return Math.min(own, remainingIn(parent));
    }

    /** The time that an enclosing attempt leaves to the calls inside it. */
    static long remainingIn(@Nullable AttemptScope enclosing) {
        AttemptScope running = enclosing == null ? null : enclosing.running();
        return running == null ? NO_LIMIT : running.remainingNanos();
    }

    /** Null while the attempt has left none, which is the usual case. */
    @Nullable
    EffectLog tracesIfAny() {
        return traces;
    }

    EffectLog traces() {
        if (traces == null) {
            TRACES.compareAndSet(this, null, new EffectLog());
        }
        return requireNonNull(traces);
    }

    private boolean isOvertaken() {
        EffectLog left = traces;
        return left != null && left.isOvertaken();
    }

    /** The key of an enclosing call stays the same for all attempts of this one, too. */
    private boolean isProtectedBy(@Nullable String header) {
        String own = first == null ? key : first.key;
        return header != null
                && ((own != null && header.contains(own)) || (parent != null && parent.isProtectedBy(header)));
    }
}
