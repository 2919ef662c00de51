package dev.transientretry.spring.jdbc;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.Effect;
import dev.transientretry.internal.fault.CallerTransaction;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The transaction on this thread. It is kept as a synchronization, so Spring suspends, resumes and drops it. */
final class ThreadTransaction implements TransactionSynchronization {

    private final Map<AttemptScope, Effect> writes = new HashMap<>();

    /** Null if its manager is not watched, and once it has begun to complete and can no longer be asked. */
    private @Nullable TransactionExecution execution;

    private boolean committingWrites;

    private ThreadTransaction() {}

    static void began(TransactionExecution execution) {
        ThreadTransaction current = current();
        if (current != null && current.execution == null) {
            current.execution = execution;
        }
    }

    /** Null outside a transaction, and in the callbacks that follow its completion. */
    static @Nullable ThreadTransaction current() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return null;
        }
        for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
            if (registered instanceof ThreadTransaction found) {
                return found;
            }
        }
        ThreadTransaction added = new ThreadTransaction();
        TransactionSynchronizationManager.registerSynchronization(added);
        return added;
    }

    static CallerTransaction state() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            return CallerTransaction.NONE;
        }
        ThreadTransaction current = current();
        return current != null && current.isRollbackOnly() ? CallerTransaction.ROLLBACK_ONLY : CallerTransaction.ACTIVE;
    }

    static boolean anyIsRollbackOnly(Map<Object, Object> resources) {
        return resources.values().stream()
                .anyMatch(resource -> resource instanceof ResourceHolderSupport holder && holder.isRollbackOnly());
    }

    /** Keeps a write as evidence until the transaction is undone. One for each attempt is enough. */
    void hold(AttemptScope frame, Effect write) {
        if (writes.putIfAbsent(frame, write) != null) {
            write.retract();
        }
    }

    boolean isCommittingWrites() {
        return committingWrites;
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        committingWrites = !readOnly && !isRollbackOnly();
    }

    @Override
    public void beforeCompletion() {
        execution = null;
    }

    /** A COMMIT of unknown outcome is evidence of its own. */
    @Override
    public void afterCompletion(int status) {
        if (status != STATUS_COMMITTED) {
            writes.values().forEach(Effect::retract);
        }
    }

    private boolean isRollbackOnly() {
        // Only the execution knows of a mark that JPA or the owner has set.
        return execution != null
                ? execution.isRollbackOnly()
                : anyIsRollbackOnly(TransactionSynchronizationManager.getResourceMap());
    }
}
