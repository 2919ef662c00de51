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
    public void onUnknownRequestRetried(AttemptEvent event) {
        String place = place(event.policy(), event.method());
        if (saidOnce.add(place + " unknown")) {
            LOG.log(
                    Level.WARNING,
                    place + " is retried after " + event.attempt().summary() + ", but the request's"
                            + " method could not be seen. If it is a POST, it may be applied twice. Declare the"
                            + " client as a bean or build it with Boot's builder; or set idempotent to true or false.");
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
            String place = place(event.policy(), event.method());
            if (saidOnce.add(place)) {
                String type = failure.getClass().getName();
                LOG.log(
                        Level.INFO,
                        place + " failed with " + type + ", which is not known to be transient and was"
                                + " not retried. If it is transient, add to the policy: retry-on: " + type);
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
                        + ". If running it again is safe, set idempotent: true on"
                        + " the policy or the annotation, or send RetryContext.current().idempotencyKey() as the Idempotency-Key header.";
    }
}
