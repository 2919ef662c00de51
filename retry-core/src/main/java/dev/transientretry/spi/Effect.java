package dev.transientretry.spi;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.RetryContext;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.internal.scope.EffectLog;
import dev.transientretry.internal.scope.FailureNotes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One operation that an attempt makes on the outside world. This class owns the rule by which such an operation stops a
 * retry; a watcher only reports facts to it.
 *
 * <p>An effect is evidence from before it starts. It is withdrawn only on proof that it did not happen: no connection was
 * ever made for it, the server refused it, or its transaction was rolled back before any commit began. So if a watcher
 * never learns the outcome, the effect stands. Outside a retried call every method does nothing. Thread-safe.
 */
public final class Effect {

    private enum State {
        BEGUN,
        SENT,
        ANSWERED,
        WITHDRAWN
    }

    private final @Nullable AttemptScope attempt;

    /** Null for an operation that is safe to repeat. */
    private final @Nullable String description;

    private List<EffectLog> countedIn = List.of();
    private EffectLog.@Nullable Entry entry;
    private State state = State.BEGUN;
    private boolean awaited;

    Effect(@Nullable RetryContext attempt, @Nullable String description, @Nullable String idempotencyKey) {
        this.attempt = AttemptScope.of(attempt);
        this.description = description;
        countUnder(idempotencyKey);
    }

    /** As {@link #begin(RetryContext, String, String)}, in this thread's attempt and with no key. */
    public static Effect begin(String description) {
        return begin(CurrentAttempt.get(), description, null);
    }

    /**
     * Records an operation that is about to change something.
     *
     * @param description words for the log, with no secret in them
     * @param idempotencyKey the key that the operation carries. If it holds the call's key, that call may repeat it
     * @throws CancellationException if the attempt timed out and has been retried, so the operation must not start
     */
    public static Effect begin(@Nullable RetryContext attempt, String description, @Nullable String idempotencyKey) {
        Effect effect = new Effect(attempt, description, idempotencyKey);
        effect.refuseIfLate();
        return effect;
    }

    /** Records an effect that has been found only afterwards, when it is too late to refuse it. */
    public static void discover(@Nullable RetryContext attempt, String description) {
        new Effect(attempt, description, null).answered();
    }

    /** An operation that is safe to repeat, such as a read. It is never evidence, and nor is its failure. */
    public static Effect harmless(@Nullable RetryContext attempt) {
        return new Effect(attempt, null, null);
    }

    /** The operation turns out to carry this key, which replaces any that was given before. */
    public synchronized void carries(@Nullable String idempotencyKey) {
        countUnder(idempotencyKey);
    }

    private void countUnder(@Nullable String idempotencyKey) {
        if (attempt != null && description != null && state != State.WITHDRAWN) {
            // The text is shown only for an attempt that the key does not protect.
            String text = idempotencyKey == null
                    ? description
                    : description + " (its idempotency key was ignored, as it does not hold this call's)";
            countAs(new EffectLog.Entry(text, entry == null ? 0 : entry.status()), attempt.logsFor(idempotencyKey));
        }
    }

    /** It goes to this host, whose budget then pays for a retry after its failure. Say so again when it fails. */
    public void goesTo(@Nullable String host) {
        if (attempt != null && host != null) {
            attempt.wentTo(host);
        }
    }

    /** There is a connection for it, so the server may have it. From now on no failure withdraws it. */
    public synchronized void sent() {
        state = state == State.BEGUN ? State.SENT : state;
    }

    /** The server acted on it. Only the rollback of its {@link Transaction} can still withdraw it. */
    public synchronized void answered() {
        state = state == State.WITHDRAWN ? state : State.ANSWERED;
    }

    /** It was answered with this HTTP status, which each attempt's policy may take for a refusal. */
    synchronized void answered(int status) {
        if (status != 0 && entry != null && state.compareTo(State.ANSWERED) < 0) {
            countAs(new EffectLog.Entry(entry.description(), status), countedIn);
        }
        answered();
    }

    /** Says whether its answer is being awaited. While it is, a timeout of the attempt is taken for this operation's. */
    public synchronized void awaited(boolean now) {
        if (attempt != null && now != awaited) {
            awaited = now;
            attempt.countUnanswered(now ? 1 : -1);
        }
    }

    /** The server said that it did not act on this operation, nor on any part of it. */
    public synchronized void refused() {
        if (state != State.ANSWERED) {
            withdraw();
        }
    }

    /** A watcher that is nearer to the server has seen the same operation, and keeps the record from here on. */
    public void handedOver() {
        refused();
    }

    /** The operation threw. That withdraws it only if it had not been sent and the failure is one to connect. */
    public void failed(Throwable failure) {
        if (attempt != null) {
            failed(failure, Fault.of(failure));
        }
    }

    /**
     * Says that this failure or response is the operation's own, and nothing else. Otherwise an attempt that ends in it is
     * judged by what it seems to tell, such as a write of unknown outcome.
     */
    public void explains(Object failureOrResponse) {
        if (attempt != null) {
            attempt.explained(failureOrResponse);
        }
    }

    /** As {@link #explains}, for a failure that the client has yet to make: any whose cause chain has a link that passes the test. */
    public void explainsAny(Predicate<Throwable> link) {
        explains(new FailureNotes.Matching(link));
    }

    synchronized void failed(Throwable failure, Fault fault) {
        if (state == State.BEGUN
                && fault.kind() == Fault.Kind.NOT_EXECUTED
                && fault.origin() == Fault.Origin.CONNECTION) {
            withdraw();
        }
        explains(failure);
    }

    void refuseIfLate() {
        for (EffectLog log : countedIn) {
            if (log.isClosed()) {
                withdraw();
                throw new CancellationException(
                        "The attempt timed out and was retried, so it may no longer begin " + description);
            }
        }
    }

    private synchronized void withdraw() {
        state = State.WITHDRAWN;
        countAs(null, List.of());
    }

    /** Counts the new entry before the old one goes, so that a decision meanwhile sees at least one. */
    private void countAs(EffectLog.@Nullable Entry next, List<EffectLog> logs) {
        for (EffectLog log : logs) {
            log.count(requireNonNull(next), 1);
        }
        for (EffectLog log : countedIn) {
            log.count(requireNonNull(entry), -1);
        }
        entry = next;
        countedIn = logs;
    }

    /** The effects that one transaction can still undo. It serves the next transaction once this one has ended. */
    public static final class Transaction {

        private final List<Effect> pending = new ArrayList<>();

        /** A transaction with no effects yet. */
        public Transaction() {}

        /** Makes the effect part of the transaction, where it is evidence until the rollback, whatever else is reported. */
        public synchronized void add(Effect effect) {
            effect.answered();
            if (!pending.isEmpty() && Objects.equals(pending.get(pending.size() - 1).countedIn, effect.countedIn)) {
                // One stands for all that an attempt does here, so that a long transaction takes no more memory.
                effect.withdraw();
            } else {
                pending.add(effect);
            }
        }

        /** Whether it holds no effect. */
        public synchronized boolean isEmpty() {
            return pending.isEmpty();
        }

        /** A commit is about to begin, after which no rollback withdraws anything. Returns what the commit covers. */
        public synchronized Transaction committing() {
            note(false, true);
            Transaction commit = new Transaction();
            commit.pending.addAll(pending);
            pending.clear();
            return commit;
        }

        /** The commit, on what {@link #committing} returned, has succeeded. */
        public synchronized void committed() {
            note(false, false);
        }

        /** The server undid some of the transaction, as by going back to a savepoint. Its effects all stand. */
        public synchronized void partlyRolledBack() {
            note(true, false);
        }

        /** The server undid the transaction: by a rollback or, on what {@link #committing} returned, by refusing the commit. */
        public synchronized void rolledBack() {
            note(true, false);
            pending.forEach(Effect::withdraw);
            pending.clear();
        }

        /** A step whose writes are undone, or may be, must not be skipped by the next attempt. */
        private void note(boolean rolledBack, boolean inDoubt) {
            pending.forEach(effect -> effect.countedIn.forEach(log -> log.setTransaction(rolledBack, inDoubt)));
        }
    }
}
