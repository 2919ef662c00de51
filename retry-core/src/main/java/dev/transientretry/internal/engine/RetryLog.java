package dev.transientretry.internal.engine;

import dev.transientretry.Attempt;
import dev.transientretry.Fault;
import dev.transientretry.Outcome;
import dev.transientretry.Verdict;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Logs retries at DEBUG and give-ups at WARNING. Exception messages hold URLs and so argument values: above DEBUG it
 * shows classes and statuses only.
 */
public final class RetryLog implements Monitor {

    private static final System.Logger LOG = System.getLogger("dev.transientretry");

    private static final ClassValue<AtomicBoolean> REPORTED = new ClassValue<>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> type) {
            return new AtomicBoolean();
        }
    };

    /** Exception classes can be made at run time, so their number has a bound. */
    private static final int MOST_HINTS = 1000;

    private final RateLimitedLog giveUps;
    private final Set<String> saidOnce = ConcurrentHashMap.newKeySet();

    /** A log whose counts of left-out lines are written by the runtime's timer, or when it closes. */
    public RetryLog(RetryRuntime runtime) {
        this.giveUps = new RateLimitedLog(runtime, line -> LOG.log(Level.WARNING, line));
    }

    /** Reports user code that threw where that must not change the result: once for each class, then at DEBUG. */
    static void ignored(Object source, Throwable failure) {
        String message =
                source.getClass().getName() + " threw " + failure.getClass().getName() + ", which is ignored";
        if (REPORTED.get(source.getClass()).compareAndSet(false, true)) {
            LOG.log(Level.WARNING, message + ". Log dev.transientretry at DEBUG for the stack trace and any repeats.");
        }
        LOG.log(Level.DEBUG, message, failure);
    }

    static void breakerChanged(String subject, boolean open) {
        LOG.log(
                open ? Level.WARNING : Level.INFO,
                "The breaker of " + subject
                        + (open ? " has opened. Calls give up at once until a probe succeeds." : " has closed."));
    }

    static void notHedged(String policy, String remedy) {
        LOG.log(
                Level.WARNING,
                "Policy " + policy + " has hedge.after, but its retrier was given work that it cannot hedge. "
                        + remedy);
    }

    @Override
    public void onAttempt(AttemptEvent event) {
        if (event.verdict() == Verdict.RETRY && LOG.isLoggable(Level.DEBUG)) {
            Attempt attempt = event.attempt();
            LOG.log(
                    Level.DEBUG,
                    place(event.policy(), event.method()) + ": attempt " + attempt.number()
                            + " ended in " + attempt.summary() + "; retrying in "
                            + event.nextWait().toMillis() + " ms",
                    attempt.failure());
        }
    }

    @Override
    public void onEnd(EndEvent event) {
        Fault fault = event.last().fault();
        Throwable failure = event.last().failure();
        if (event.outcome().isGiveUp() || event.outcome() == Outcome.STORED) {
            String deed = event.outcome() == Outcome.STORED
                    ? " was stored for later"
                    : " gave up (" + event.outcome().label() + ")";
            giveUps.warn(place(event.policy(), event.method()) + deed, () -> details(event));
        } else if (event.outcome() == Outcome.PERMANENT
                && failure != null
                && fault != null
                && fault.origin() == Fault.Origin.UNRECOGNISED) {
            String line = place(event.policy(), event.method()) + " failed with "
                    + failure.getClass().getName();
            if (saidOnce.size() < MOST_HINTS && saidOnce.add(line)) {
                LOG.log(
                        Level.INFO,
                        line + ", which is not known to be transient and was not retried. If some of these failures"
                                + " are transient, declare a FaultClassifier that says which, and whether their operation may have run."
                                + " Naming the type in retry-on runs the method again even if that operation took effect.");
            }
        }
    }

    private static String place(String policy, String method) {
        return (RetrySite.NO_METHOD.equals(method) ? "A call" : method) + " (policy " + policy + ")";
    }

    private static String details(EndEvent event) {
        String line = " after "
                + event.last().number() + " attempt(s); the last: "
                + event.last().summary() + (event.fallback() ? ". Its fallback answers." : ".");
        return event.evidence() == null
                ? line
                : line + " Seen: " + event.evidence()
                        + ". Wrap that one operation in Steps.once(name, ...), and a retry will skip it once it has succeeded; or in"
                        + " Steps.repeatable(...), if running it again is harmless. A watched request may instead send"
                        + " RetryContext.current().idempotencyKey() as its Idempotency-Key, if the server honours that."
                        + " Set idempotent: true only if all that the method does is safe to repeat.";
    }
}
