package dev.transientretry.internal.engine;

import dev.transientretry.Attempt;
import dev.transientretry.Fault;
import dev.transientretry.spi.CallerTransaction;
import org.jspecify.annotations.Nullable;

/**
 * All that the decision needs to know about a finished attempt.
 *
 * @param attempt its result or failure, classified
 * @param hazard why running it again could repeat an effect; null if it could not
 * @param innerGaveUp whether an inner retry has already given up on its failure
 * @param transaction the transaction that the caller has open
 * @param host the host that failed, if that is known
 */
record Finding(
        Attempt attempt,
        @Nullable String hazard,
        boolean innerGaveUp,
        CallerTransaction transaction,
        @Nullable String host) {

    /** An attempt with nothing that stands in the way of another. */
    Finding(Attempt attempt) {
        this(attempt, null, false, CallerTransaction.NONE, null);
    }

    boolean isTransient() {
        return attempt.fault() != null && attempt.fault().isTransient();
    }

    boolean wasNotExecuted() {
        return attempt.fault() != null && attempt.fault().kind() == Fault.Kind.NOT_EXECUTED;
    }
}
