package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.transientretry.Attempt;
import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.Fault.Origin;
import dev.transientretry.Idempotent;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.fault.Classifier;
import dev.transientretry.internal.scope.EffectLog;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.HttpExchange;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns an attempt's result into a finding: what its failure means, and what it may have changed. */
final class AttemptEvaluator {

    private AttemptEvaluator() {}

    /** It throws only what a user's classifier or condition throws. */
    static Finding evaluate(Call call, AttemptResult result, Duration elapsed) {
        Object value = result.value();
        Throwable failure = result.failure();
        Classifier classifier = call.plan.classifier;
        Classification found = failure == null ? classifier.classifyResult(value) : classifier.classify(failure);
        if (found == null) {
            Attempt success = new Attempt(call.attempts(), elapsed, value, null, null);
            return call.policy().arbiter() == null ? new Finding(success) : weigh(call, success, null, result);
        }
        Object source = requireNonNullElse(failure != null ? failure : value, found);
        if (failure != null && result.interruptedByTimeout() && mayComeFromInterrupt(found.fault())) {
            UnwatchedOperations.record(call, found, source, result);
            AttemptTimeoutException timeout = call.timeout();
            timeout.addSuppressed(failure);
            return evaluate(call, AttemptResult.failed(timeout), elapsed);
        }
        // A timeout says nothing of how far the work has got: it may not even have started. The log closes before
        // its evidence is read, so that no effect can slip in between.
        if (found.isTimeout() && call.idempotent() != Idempotent.TRUE) {
            call.scope().log().setClosed(true);
        }
        UnwatchedOperations.record(call, found, source, result);
        Fault fault = found.fault();
        if (isKeyStillInUse(call, found)) {
            fault = new Fault(Fault.Kind.MAYBE_EXECUTED, Origin.RESPONSE, fault.status(), fault.retryAfter(), null);
        }
        if (fault.origin() == Origin.BREAKER && call.isDurable()) {
            // To a call that can be stored, anyone's open breaker means "later".
            fault = Classifier.OPEN;
        }
        return weigh(call, new Attempt(call.attempts(), elapsed, value, failure, fault), found, result);
    }

    /** What an interrupted attempt throws is mostly caused by the interrupt, so the timeout takes its place. */
    private static boolean mayComeFromInterrupt(Fault fault) {
        return fault.isTransient() || fault.origin() == Origin.CANCELLATION || fault.origin() == Origin.UNRECOGNISED;
    }

    /** A server answers 409 to a keyed request while it is still working on the first one with that key. */
    private static boolean isKeyStillInUse(Call call, Classification found) {
        if (found.fault().status() != 409 || found.fault().origin() != Origin.RESPONSE || !call.mayHaveRunBefore()) {
            return false;
        }
        Predicate<@Nullable Object> keyedConflict = seen ->
                seen instanceof HttpExchange answer && answer.status() == 409 && answer.idempotencyKey() != null;
        return keyedConflict.test(found.exchange())
                || call.scope().log().failures().anyExplained(keyedConflict);
    }

    private static Finding weigh(Call call, Attempt attempt, @Nullable Classification found, AttemptResult result) {
        if (call.policy().arbiter() == null
                && attempt.fault() != null
                && !attempt.fault().isTransient()) {
            // Nothing will ask for another attempt.
            return new Finding(attempt);
        }
        EffectLog log = call.scope().logIfAny();
        boolean innerGaveUp = Classifier.OPEN.equals(attempt.fault())
                || (found != null && found.tellsOfRetries())
                || (log != null
                        && found != null
                        && log.failures().anyGivenUp(inner -> isSame(inner, attempt, found.chain())));
        return new Finding(
                attempt,
                hazard(call, attempt, found, result),
                innerGaveUp,
                call.callerTransaction(),
                found == null ? null : host(call, found));
    }

    /** The host that the failure names, or else the one that a watcher saw fail or keep the attempt waiting. */
    private static @Nullable String host(Call call, Classification found) {
        String named = found.exchange() == null ? null : found.exchange().host();
        Origin origin = found.fault().origin();
        boolean onNetwork = origin == Origin.CONNECTION || origin == Origin.RESPONSE || found.isTimeout();
        return named != null || !onNetwork ? named : call.suspectIn(call.scope());
    }

    private static @Nullable String hazard(
            Call call, Attempt attempt, @Nullable Classification found, AttemptResult result) {
        String seen = call.obstacle();
        Idempotent idempotent = call.idempotent();
        if (seen != null || idempotent == Idempotent.TRUE) {
            return seen;
        }
        EffectLog log = call.scope().logIfAny();
        seen = log == null ? null : log.evidence(call.plan.classifier::isRefusal);
        seen = seen != null ? seen : StepEvaluator.hazard(call);
        seen = seen != null || result.injected()
                ? seen
                : call.operation().reach().unwatchedWrite();
        if (seen != null || idempotent == Idempotent.AUTO) {
            return seen;
        }
        boolean safe = found != null
                && (found.fault().kind() == Fault.Kind.NOT_EXECUTED
                        || UnwatchedOperations.isRepeatable(log, found, requireNonNullElse(attempt.result(), found)));
        return safe ? null : "an attempt that may have been executed, in a call that is not idempotent";
    }

    /** Whether the attempt ended in the inner one's failure or result, or threw the response that it had returned. */
    @SuppressWarnings("ReferenceEquality") // An equal result may be that of another call.
    private static boolean isSame(Attempt inner, Attempt outer, List<Throwable> chain) {
        if (inner.failure() != null) {
            return Causes.contains(chain, inner.failure());
        }
        int status = requireNonNull(outer.fault()).status();
        return (status != 0 && requireNonNull(inner.fault()).status() == status)
                || (outer.failure() == null && inner.result() == outer.result());
    }
}
