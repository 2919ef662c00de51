package dev.transientretry.spring.jdbc;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.engine.Effect;
import dev.transientretry.internal.fault.BuiltInFaults;
import dev.transientretry.internal.fault.SqlFaults;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

/** Records each read-write commit within an attempt as evidence, from before it is sent until it is known to have failed. */
final class CommitWatcher implements TransactionExecutionListener {

    static final String COMMIT = "a database transaction that committed or may have";
    static final String WRITE = "a database write that succeeded or may have";

    private final Map<TransactionExecution, Effect> committing = new ConcurrentHashMap<>();

    static AbstractPlatformTransactionManager fit(AbstractPlatformTransactionManager manager) {
        // The manager's own collection may be immutable, or shared.
        List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
        listeners.add(new CommitWatcher());
        manager.setTransactionExecutionListeners(listeners);
        return manager;
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && transaction.isNewTransaction()) {
            ThreadTransaction.began(transaction);
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        AttemptScope frame = CurrentAttempt.current();
        // JPA is asked to commit even what it can only roll back.
        if (frame != null
                && transaction.isNewTransaction()
                && !transaction.isReadOnly()
                && !transaction.isRollbackOnly()) {
            committing.put(transaction, frame.beginEffect(COMMIT, null));
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        Effect commit = committing.remove(transaction);
        if (commit != null && failure != null && wasRefused(failure)) {
            commit.retract();
        }
        accountFor(failure);
    }

    /** Spring also rolls back after a commit that failed. If it can, the database was there to refuse the commit. */
    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        Effect commit = committing.remove(transaction);
        if (commit != null && failure == null) {
            commit.retract();
        }
        accountFor(failure);
    }

    /** Whether the database answered a statement or a COMMIT by rolling back. */
    static boolean wasRefused(Throwable failure) {
        return SqlFaults.ROLLED_BACK.equals(BuiltInFaults.of(failure));
    }

    /** A lost connection looks the same at a COMMIT and at a rollback, so the failure must not speak for itself. */
    private static void accountFor(@Nullable Throwable failure) {
        AttemptScope frame = failure == null ? null : CurrentAttempt.current();
        if (failure != null && frame != null) {
            frame.watched(failure);
        }
    }
}
