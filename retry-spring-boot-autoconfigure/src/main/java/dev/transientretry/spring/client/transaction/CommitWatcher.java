package dev.transientretry.spring.client.transaction;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.ThreadTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.util.ClassUtils;

/**
 * Records each read-write commit of a transaction manager, since what the transaction holds may not be seen. That a
 * rollback follows a failed commit proves nothing: Spring tries one after any unchecked exception.
 */
final class CommitWatcher implements TransactionExecutionListener {

    private final Map<TransactionExecution, Effect> committing = new ConcurrentHashMap<>();
    private final boolean onOneDataSource;

    private final @Nullable ResourceTransactionManager withResource;

    private CommitWatcher(AbstractPlatformTransactionManager manager) {
        // The managers for JDBC, JPA and Hibernate have this getter, and no type in common.
        this.onOneDataSource = ClassUtils.hasMethod(manager.getClass(), "getDataSource");
        this.withResource = manager instanceof ResourceTransactionManager found ? found : null;
    }

    static @Nullable Object watch(Object bean) {
        if (!(bean instanceof AbstractPlatformTransactionManager manager)) {
            return null;
        }
        // The manager's own collection may be immutable, or shared.
        List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
        listeners.removeIf(CommitWatcher.class::isInstance);
        listeners.add(new CommitWatcher(manager));
        manager.setTransactionExecutionListeners(listeners);
        return manager;
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && transaction.isNewTransaction()) {
            ThreadTransaction.began(
                    transaction, onOneDataSource, withResource == null ? null : withResource.getResourceFactory());
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        // JPA is asked to commit even what it can only roll back.
        if (AttemptBinding.current() != null
                && transaction.isNewTransaction()
                && !transaction.isReadOnly()
                && !transaction.isRollbackOnly()) {
            Effect commit = Effect.begin(DatabaseEffects.COMMIT);
            commit.sent();
            committing.put(transaction, commit);
            ThreadTransaction onThread = ThreadTransaction.current();
            if (onThread != null) {
                onThread.committing(commit);
            }
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        Effect commit = committing.remove(transaction);
        if (commit != null && failure != null && DatabaseEffects.isRefusal(failure)) {
            commit.refused();
        }
        explain(failure);
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        committing.remove(transaction);
        explain(failure);
    }

    /** A lost connection looks the same at a commit and at a rollback, so the failure must not speak for itself. */
    private static void explain(@Nullable Throwable failure) {
        if (failure != null) {
            Effect.harmless(AttemptBinding.current()).explains(failure);
        }
    }
}
