package dev.transientretry.internal.scope;

import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryClock;
import dev.transientretry.RetryContext;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, as the code inside it sees it. Scopes chain to the enclosing attempt, and effects and deadlines travel along
 * that chain. Thread-safe, since an attempt may spread over threads.
 */
public final class AttemptScope implements RetryContext {

    /** A time limit that is never reached. */
    public static final long NO_LIMIT = Long.MAX_VALUE;

    private static final VarHandle KEY = Handles.field(MethodHandles.lookup(), "key", String.class);
    private static final VarHandle LOG = Handles.field(MethodHandles.lookup(), "log", EffectLog.class);
    private static final VarHandle STEPS = Handles.field(MethodHandles.lookup(), "steps", ConcurrentMap.class);
    private static final VarHandle ENDED = Handles.field(MethodHandles.lookup(), "ended", boolean.class);

    private final @Nullable AttemptScope parent;

    /** Whether the call is declared idempotent, so that its effects are no evidence for the calls around it. */
    private final boolean idempotent;

    /** Whether this is no attempt, but a step within one. A repeatable step counts as idempotent. */
    private boolean step;

    private @Nullable String refusesOnce;

    /** The first attempt of the same call, which holds the key; null in that attempt. */
    private final @Nullable AttemptScope first;

    private final int attempt;
    private final RetryClock clock;
    private final long start;
    private final long limit;

    private volatile @Nullable String key;
    private volatile @Nullable EffectLog log;
    private volatile boolean ended;

    /** The call's steps by name, which its first attempt holds. */
    private volatile @Nullable ConcurrentMap<String, Step> steps;

    /** Set and read on the attempt's own thread. */
    @Nullable
    TimeoutInterrupt interrupt;

    public AttemptScope(
            @Nullable AttemptScope parent,
            @Nullable AttemptScope previous,
            boolean idempotent,
            int attempt,
            RetryClock clock,
            long start,
            long limit) {
        this.parent = parent;
        this.first = previous == null || previous.first == null ? previous : previous.first;
        this.idempotent = idempotent;
        this.attempt = attempt;
        this.clock = clock;
        this.start = start;
        this.limit = limit;
    }

    /** Stands for the attempts that a stored call made before, so that later ones carry its key. */
    public static AttemptScope ofStoredCall(int attempts, String key) {
        AttemptScope scope = new AttemptScope(null, null, true, attempts, RetryClock.SYSTEM, 0, NO_LIMIT);
        scope.key = key;
        return scope;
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
        if (step || first != null) {
            return requireNonNull(step ? parent : first).idempotencyKey();
        }
        if (key == null) {
            KEY.compareAndSet(this, null, UUID.randomUUID().toString());
        }
        return requireNonNull(key);
    }

    /** The scope behind a context; null for none, or for a context of someone else's making. */
    public static @Nullable AttemptScope of(@Nullable RetryContext context) {
        return context instanceof AttemptScope scope ? scope : null;
    }

    /** The attempt that this one's call was made in. */
    public @Nullable AttemptScope parent() {
        return parent;
    }

    /** The scope of a step that begins in this one. */
    public AttemptScope step(boolean repeatable) {
        AttemptScope inner = new AttemptScope(this, null, repeatable, attempt, clock, 0, NO_LIMIT);
        inner.step = true;
        return inner;
    }

    /** This attempt or, for a step, the attempt that it is part of. */
    public AttemptScope owner() {
        return step ? requireNonNull(parent).owner() : this;
    }

    /** The steps of this attempt's call, by name. */
    public ConcurrentMap<String, Step> steps() {
        if (first != null) {
            return first.steps();
        }
        if (steps == null) {
            STEPS.compareAndSet(this, null, new ConcurrentHashMap<>());
        }
        return requireNonNull(steps);
    }

    public Collection<Step> stepsSoFar() {
        return (first == null ? this : first).steps == null ? List.of() : steps().values();
    }

    public boolean isIdempotent() {
        return idempotent;
    }

    /** The kind of call that this is, if it is one that cannot honour {@code Steps.once}. */
    public @Nullable String refusesOnce() {
        return refusesOnce;
    }

    /** Says, before the attempt runs, that it cannot honour {@code Steps.once}, being {@code what}. */
    public void refuseOnce(String what) {
        refusesOnce = what;
    }

    /** Notes, here and in the enclosing attempts, that a request is going to this host, or has just failed there. */
    public void wentTo(String host) {
        for (AttemptScope scope = this; scope != null; scope = scope.parent) {
            scope.log().failures().wentTo(host);
        }
    }

    /** The hosts that watchers saw this attempt go to. */
    public List<String> hosts() {
        EffectLog seen = log;
        return seen == null ? List.of() : seen.failures().hosts();
    }

    /** The host of the request that failed or began last; null if no watcher saw one. */
    public @Nullable String suspect() {
        EffectLog seen = log;
        return seen == null ? null : seen.failures().suspect();
    }

    /** The logs of the attempts and steps that would repeat an effect with this key, were they run again. */
    public List<EffectLog> logsFor(@Nullable String idempotencyKey) {
        List<EffectLog> logs = new ArrayList<>(2);
        boolean inStep = false;
        for (AttemptScope scope = this; scope != null && !(scope.step && scope.idempotent); scope = scope.parent) {
            // A call's own key protects that call alone: run again from outside, it would get another key.
            if (scope.isProtectedBy(idempotencyKey)) {
                scope.log().noteKey();
            } else {
                // What a step does is no evidence for its own attempt, which judges the step as a whole.
                if (scope.step || !inStep) {
                    logs.add(scope.log());
                }
                if (scope.idempotent) {
                    break;
                }
            }
            inStep = scope.step;
        }
        return logs;
    }

    /** Counts, here and in the enclosing attempts, the watched operations whose answer is awaited. */
    public void countUnanswered(int change) {
        for (AttemptScope scope = this; scope != null; scope = scope.parent) {
            scope.log().failures().countUnanswered(change);
        }
    }

    /** Notes, here and in the enclosing attempts, that a watcher saw the operation behind this failure or response. */
    public void explained(Object failureOrResponse) {
        for (AttemptScope scope = this; scope != null; scope = scope.parent) {
            scope.log().failures().explained(failureOrResponse);
        }
    }

    /** Whether this attempt is running within the other one. */
    public boolean isInside(AttemptScope other) {
        return !ended && parent != null && (parent.equals(other) || parent.isInside(other));
    }

    /**
     * This attempt or the nearest enclosing one that is still running. Work that outlives an attempt is not in it, unless the
     * attempt is being retried and that work's effects are to be refused.
     */
    public @Nullable AttemptScope running() {
        AttemptScope scope = this;
        while (scope != null && scope.ended && !scope.isClosed()) {
            scope = scope.parent;
        }
        return scope;
    }

    public void end() {
        ENDED.setRelease(this, true);
    }

    long remainingNanos() {
        long own = limit == NO_LIMIT ? NO_LIMIT : limit - (clock.nanoTime() - start);
        return Math.min(own, remainingIn(parent));
    }

    /** The time that an enclosing attempt leaves to the calls inside it. */
    public static long remainingIn(@Nullable AttemptScope enclosing) {
        AttemptScope running = enclosing == null ? null : enclosing.running();
        return running == null ? NO_LIMIT : running.remainingNanos();
    }

    /** Null while nothing has been noted, which is the usual case. */
    public @Nullable EffectLog logIfAny() {
        return log;
    }

    public EffectLog log() {
        if (log == null) {
            LOG.compareAndSet(this, null, new EffectLog());
        }
        return requireNonNull(log);
    }

    private boolean isClosed() {
        EffectLog left = log;
        return left != null && left.isClosed();
    }

    /** The key of an enclosing call stays the same for all attempts of this one, too. */
    private boolean isProtectedBy(@Nullable String header) {
        String own = first == null ? key : first.key;
        return header != null
                && ((own != null && header.contains(own)) || (parent != null && parent.isProtectedBy(header)));
    }
}
