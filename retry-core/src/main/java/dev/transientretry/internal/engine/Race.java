package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Hedge;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.fault.Results;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt that runs as several copies. Whoever drives the attempt sees a single end: that of the first copy to succeed, or
 * else of the last to fail. The oldest copy also ends it with a permanent failure. A younger one does not, since its failure may
 * only say that the older has done the work. Thread-safe.
 */
final class Race {

    private final Call call;
    private final Hedge hedge;
    private final RunningAttempt attempt;
    private final Consumer<RunningAttempt> starter;

    /** The oldest first. Empty once the race is over. */
    private final List<Copy> running = new ArrayList<>(2);

    private int hedgesLeft;
    private @Nullable Future<?> timer;
    private @Nullable Object reported;

    private Race(Call call, Hedge hedge, RunningAttempt attempt, Consumer<RunningAttempt> starter) {
        this.call = call;
        this.hedge = hedge;
        this.attempt = attempt;
        this.starter = starter;
        this.hedgesLeft = hedge.max();
    }

    /** Runs an attempt under a policy that hedges: {@code first} starts its first copy here, and {@code later} each other one. */
    static void run(Call call, RunningAttempt attempt, Consumer<RunningAttempt> first, Consumer<RunningAttempt> later) {
        Hedge hedge = requireNonNull(call.policy().hedge());
        Race race = new Race(call, hedge, attempt, later);
        long since = call.time.stepStart();
        Copy copy = race.new Copy();
        race.running.add(copy);
        attempt.onAbort(() -> race.end().forEach(Copy::stopWork));
        first.accept(copy);
        race.hedgeAfter(since);
    }

    private synchronized void hedgeAfter(long since) {
        if (hedgesLeft > 0) {
            RetryRuntime runtime = call.plan.site.runtime;
            long left = TimeUnit.NANOSECONDS.convert(hedge.after()) - (call.plan.now() - since);
            // If the executor refuses, the attempt goes on as it is.
            timer = runtime.schedule(() -> runtime.attempts.execute(this::startAnother), left);
        }
    }

    private void startAnother() {
        if (!call.operation().canOverlap()) {
            return;
        }
        Copy copy = new Copy();
        synchronized (this) {
            if (hedgesLeft == 0 || !Decision.hedges(call, attempt.scope())) {
                return;
            }
            hedgesLeft--;
            running.add(copy);
            call.hedged();
            hedgeAfter(call.plan.now());
        }
        call.plan.listeners.hedged();
        starter.accept(copy);
    }

    /** Returns the copies that were still running. */
    private synchronized List<Copy> end() {
        List<Copy> losers = List.copyOf(running);
        running.clear();
        hedgesLeft = 0;
        if (timer != null) {
            timer.cancel(false);
        }
        return losers;
    }

    private boolean isDecisive(@Nullable Object result, @Nullable Throwable failure, boolean oldest) {
        try {
            Classification found = failure == null
                    ? call.plan.classifier.classifyResult(result)
                    : call.plan.classifier.classify(failure);
            return found == null || (oldest && !found.fault().isTransient());
        } catch (Throwable broken) {
            // A user's rule threw, and will again when the attempt is judged.
            return true;
        }
    }

    private final class Copy extends Abortable {

        Copy() {
            super(attempt.scope());
        }

        @Override
        public boolean isOpen() {
            synchronized (Race.this) {
                return running.contains(this);
            }
        }

        @Override
        @SuppressWarnings("ReferenceEquality") // Copies may share one result, which must stay open for the caller.
        public void complete(@Nullable Object result, @Nullable Throwable failure) {
            int place;
            boolean hasRivals;
            synchronized (Race.this) {
                place = running.indexOf(this);
                hasRivals = place >= 0 && running.size() > 1;
            }
            boolean decisive = hasRivals && isDecisive(result, failure, place == 0);
            List<Copy> losers = null;
            boolean shared;
            synchronized (Race.this) {
                // A dependency that fails is not given more copies.
                hedgesLeft = 0;
                if (running.remove(this) && (decisive || !hasRivals || running.isEmpty())) {
                    reported = result;
                    losers = end();
                }
                shared = reported == result;
            }
            if (losers != null) {
                losers.forEach(Copy::stopWork);
                attempt.complete(result, failure);
            } else if (!shared) {
                Results.discard(result);
            }
        }
    }
}
