package dev.transientretry.internal.engine;

import dev.transientretry.Attempt;
import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.Idempotent;
import dev.transientretry.Outcome;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.fault.HttpExchange;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Writes what an attempt's end tells of effects and give-ups onto the frames, and reads it back for the decision. */
final class Evidence {

    private Evidence() {}

    /**
     * Records the effect that the failure or response itself tells of.
     *
     * @return whether it is an HTTP or network failure whose method nobody saw
     */
    static boolean collect(AttemptScope frame, Classification finding, @Nullable Object result) {
        Fault fault = finding.fault();
        if (notExecuted(fault)
                && (finding.exchange() == null || !finding.exchange().redirected())) {
            return false;
        }
        Object source = finding.chain().isEmpty() ? result : finding.chain().get(0);
        EffectLog traces = frame.tracesIfAny();
        if (source == null || (traces != null && traces.hasWatched(finding, result))) {
            return false;
        }
        HttpExchange exchange = finding.exchange();
        String method = exchange == null ? null : exchange.method();
        if (fault.effect() != null) {
            Effect unused = frame.noteEffect(fault.effect(), null);
        } else if (exchange != null && method != null && !HttpExchange.isIdempotent(method) && !exchange.wasRefused()) {
            Effect unused =
                    frame.noteEffect("an HTTP " + method + " that succeeded or may have", exchange.idempotencyKey());
        }
        if (frame.parent != null) {
            frame.parent.watched(source);
        }
        return method == null && (fault.origin() == Fault.Origin.CONNECTION || fault.origin() == Fault.Origin.RESPONSE);
    }

    /** Why another attempt could repeat an effect; null if it could not. */
    static @Nullable String hazard(Call call) {
        String obstacle = call.operation().obstacle();
        Idempotent idempotent = call.idempotent();
        if (obstacle != null || idempotent == Idempotent.TRUE) {
            return obstacle;
        }
        EffectLog traces = call.frame().tracesIfAny();
        String seen = traces == null ? null : traces.evidence();
        boolean mayHaveRun = idempotent == Idempotent.FALSE
                && !notExecuted(call.lastAttempt().fault());
        return seen == null && mayHaveRun
                ? "an attempt that may have been executed, in a call that is not idempotent"
                : seen;
    }

    /**
     * Whether work of the attempt may still be under way, and must not take effect beside a retry. A timeout says nothing of
     * how far the work has got: it may not even have started.
     */
    static boolean mayGoOn(Call call, Classification finding) {
        List<Throwable> chain = finding.chain();
        for (int i = 0; i < chain.size(); i++) {
            if (chain.get(i) instanceof TimeoutException || chain.get(i) instanceof AttemptTimeoutException) {
                return call.idempotent() != Idempotent.TRUE;
            }
        }
        return false;
    }

    static boolean innerRetryGaveUp(Call call) {
        EffectLog traces = call.frame().tracesIfAny();
        return traces != null && call.finding != null && traces.hasGivenUpOn(call.finding, call.result);
    }

    static boolean notExecuted(@Nullable Fault fault) {
        return fault != null && fault.kind() == Fault.Kind.NOT_EXECUTED;
    }

    /** Tells the enclosing attempt that a call gave up, so that it does not multiply the attempts. */
    static void reportGiveUp(AttemptScope enclosing, RetryPolicy policy, Outcome outcome, Attempt last) {
        boolean retried = outcome == Outcome.NESTED || (outcome != Outcome.UNSAFE && policy.maxAttempts() > 1);
        if (retried && last.fault() != null) {
            enclosing.traces().gaveUpOn(last);
        }
    }
}
