package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Attempt;
import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.Fault.Origin;
import dev.transientretry.Idempotent;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.fault.Classifier;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.EffectLog;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Turns an attempt's result into a finding: what its failure means, and what it may have changed. */
final class AttemptEvaluator {

    private static final List<Class<? extends Throwable>> TIMEOUTS =
            List.of(TimeoutException.class, AttemptTimeoutException.class);

    private AttemptEvaluator() {}

    /** It throws only what a user's classifier or condition throws. */
    static Finding evaluate(Call call, AttemptResult result, Duration elapsed) {
        Object value = result.value();
        Throwable failure = result.failure();
        Classifier classifier = call.plan.classifier;
        Classification found = failure == null ? classifier.classifyResult(value) : classifier.classify(failure);
        if (found == null) {
            Attempt success = new Attempt(call.attempts(), elapsed, value, null, null);
            return call.policy().arbiter() == null ? new Finding(success) : weigh(call, success, List.of(), false);
        }
        if (failure != null && result.interruptedByTimeout() && mayComeFromInterrupt(found.fault())) {
            boolean unused = recordUnwatched(call.scope(), found, failure);
            AttemptTimeoutException timeout = call.timeout();
            timeout.addSuppressed(failure);
            return evaluate(call, AttemptResult.failed(timeout), elapsed);
        }
        // A timeout says nothing of how far the work has got: it may not even have started. The log closes before
        // its evidence is read, so that no effect can slip in between.
        if (Causes.anyIs(found.chain(), TIMEOUTS) && call.idempotent() != Idempotent.TRUE) {
            call.scope().log().setClosed(true);
        }
        boolean unknown = recordUnwatched(call.scope(), found, failure != null ? failure : value);
        return weigh(
                call, new Attempt(call.attempts(), elapsed, value, failure, found.fault()), found.chain(), unknown);
    }

    /** What an interrupted attempt throws is mostly caused by the interrupt, so the timeout takes its place. */
    private static boolean mayComeFromInterrupt(Fault fault) {
        return fault.isTransient() || fault.origin() == Origin.CANCELLATION || fault.origin() == Origin.UNRECOGNISED;
    }

    /**
     * Records the effect that a failure or response tells of, unless a watcher has accounted for it.
     *
     * @return whether it is an HTTP or network failure whose method nobody saw
     */
    @SuppressWarnings("ReferenceEquality") // An equal response may be that of another request.
    private static boolean recordUnwatched(AttemptScope scope, Classification found, @Nullable Object source) {
        Fault fault = found.fault();
        HttpExchange exchange = found.exchange();
        EffectLog log = scope.logIfAny();
        if (source == null
                || (fault.kind() == Fault.Kind.NOT_EXECUTED && (exchange == null || !exchange.redirected()))
                || (log != null && log.anyExplained(seen -> seen == source || Causes.contains(found.chain(), seen)))) {
            return false;
        }
        boolean knowsMethod = exchange != null && exchange.method() != null;
        if (fault.effect() != null) {
            Effect.discover(scope, fault.effect());
        } else if (exchange != null && knowsMethod) {
            HttpEffect.discover(scope, exchange);
        }
        Effect.harmless(scope.parent()).explains(source);
        return !knowsMethod && (fault.origin() == Origin.CONNECTION || fault.origin() == Origin.RESPONSE);
    }

    private static Finding weigh(Call call, Attempt attempt, List<Throwable> chain, boolean unknownOperation) {
        EffectLog log = call.scope().logIfAny();
        boolean innerGaveUp = log != null && attempt.failed() && log.anyGivenUp(inner -> isSame(inner, attempt, chain));
        return new Finding(
                attempt, hazard(call, attempt, log), innerGaveUp, call.callerTransaction(), unknownOperation);
    }

    private static @Nullable String hazard(Call call, Attempt attempt, @Nullable EffectLog log) {
        String obstacle = call.operation().obstacle();
        Idempotent idempotent = call.idempotent();
        if (obstacle != null || idempotent == Idempotent.TRUE) {
            return obstacle;
        }
        String seen = log == null ? null : log.evidence();
        boolean mayHaveRun = attempt.fault() == null || attempt.fault().kind() != Fault.Kind.NOT_EXECUTED;
        return seen == null && mayHaveRun && idempotent == Idempotent.FALSE
                ? "an attempt that may have been executed, in a call that is not idempotent"
                : seen;
    }

    /** Whether the attempt ended in the inner one's failure or result, or threw the response that it had returned. */
    @SuppressWarnings("ReferenceEquality") // An equal result may be that of another call.
    private static boolean isSame(Attempt inner, Attempt outer, List<Throwable> chain) {
        if (inner.failure() != null) {
            return Causes.contains(chain, inner.failure());
        }
        int status = requireNonNull(outer.fault()).status();
        return (status != 0 && requireNonNull(inner.fault()).status() == status)
                || (chain.isEmpty() && inner.result() == outer.result());
    }
}
