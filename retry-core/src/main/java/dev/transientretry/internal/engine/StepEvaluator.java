package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.scope.EffectLog;
import dev.transientretry.internal.scope.Step;
import org.jspecify.annotations.Nullable;

/** Finds what a call's steps hold against another attempt. */
final class StepEvaluator {

    private StepEvaluator() {}

    /** Null if every step can be skipped or run again. */
    static @Nullable String hazard(Call call) {
        for (Step step : call.scope().stepsSoFar()) {
            String why = hazard(call, step);
            if (why != null) {
                return step.title() + ", " + why;
            }
        }
        return null;
    }

    private static @Nullable String hazard(Call call, Step step) {
        Step.End end = step.end();
        EffectLog log = step.log();
        if (end == null) {
            return "which has not ended";
        } else if (end.succeeded() && !log.wasRolledBack()) {
            return log.isCommitInDoubt() ? "whose writes are in a transaction of unknown outcome" : null;
        } else if (!end.succeeded() && !step.isUsedBy(call.scope())) {
            return null;
        }
        String seen = log.evidence(call.plan.classifier::isRefusal);
        boolean unwatchedWrite = call.operation().reach().hasUnwatchedWriteInStep(step.site());
        if (end.succeeded()) {
            return seen == null && !unwatchedWrite
                    ? null
                    : "whose writes were rolled back, but which may have done more";
        } else if (seen != null) {
            return "which failed after " + seen;
        }
        Object source = requireNonNull(end.failure() != null ? end.failure() : end.result());
        Classification found = end.failure() != null
                ? call.plan.classifier.classify(end.failure())
                : call.plan.classifier.classifyResult(source);
        if (found == null) {
            return null;
        }
        boolean watched = UnwatchedOperations.wasWatched(log, found, source);
        if (watched && unwatchedWrite) {
            // The failure is a watched client's, and says nothing of what the other client did before it.
            return "which failed after it may have written through a client that is not watched";
        }
        Fault fault = found.fault();
        boolean refused = fault.kind() == Fault.Kind.NOT_EXECUTED
                || (call.plan.classifier.isRefusal(fault.status())
                        && (found.exchange() == null || !found.exchange().redirected()));
        // A watcher saw the operation that failed carry the call's key, or its transaction roll back.
        boolean undone = watched && (log.sawKey() || fault.origin() == Fault.Origin.DATABASE_CONNECTION);
        return refused || undone ? null : "which failed and may have taken effect";
    }
}
