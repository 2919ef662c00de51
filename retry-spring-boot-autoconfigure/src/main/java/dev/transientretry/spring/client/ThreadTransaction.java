package dev.transientretry.spring.client;

import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.spi.Effect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The Spring transaction on this thread. It is kept as a synchronization, so Spring suspends, resumes and drops it. */
public final class ThreadTransaction implements TransactionSynchronization {

    private final Effect.Transaction writes = new Effect.Transaction();
    private final List<Runnable> whenUndone = new ArrayList<>(0);
    private final boolean onOneDataSource;
    private final @Nullable Object resource;

    /** Null once the transaction has begun to complete, and can no longer be asked. */
    private @Nullable TransactionExecution execution;

    private @Nullable Effect commit;

    private ThreadTransaction(TransactionExecution execution, boolean onOneDataSource, @Nullable Object resource) {
        this.resource = resource;
        this.execution = execution;
        this.onOneDataSource = onOneDataSource;
    }

    /** Notes that a watched manager has begun a transaction. */
    public static void began(TransactionExecution execution, boolean onOneDataSource, @Nullable Object resource) {
        if (TransactionSynchronizationManager.isSynchronizationActive() && current() == null) {
            TransactionSynchronizationManager.registerSynchronization(
                    new ThreadTransaction(execution, onOneDataSource, resource));
        }
    }

    /** Null outside a watched manager's transaction, and in the callbacks that follow its completion. */
    public static @Nullable ThreadTransaction current() {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
                if (registered instanceof ThreadTransaction found) {
                    return found;
                }
            }
        }
        return null;
    }

    /** The state of the transaction on this thread, watched or not. */
    public static CallerTransaction state() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()) {
            return CallerTransaction.NONE;
        }
        ThreadTransaction current = current();
        // Only the execution knows of a mark that JPA or the owner has set.
        return current != null && current.execution != null && current.execution.isRollbackOnly()
                ? CallerTransaction.ROLLBACK_ONLY
                : stateOf(TransactionSynchronizationManager.getResourceMap());
    }

    /** The state of an active transaction with these resources. */
    public static CallerTransaction stateOf(Map<Object, Object> resources) {
        return resources.values().stream()
                        .anyMatch(
                                resource -> resource instanceof ResourceHolderSupport holder && holder.isRollbackOnly())
                ? CallerTransaction.ROLLBACK_ONLY
                : CallerTransaction.ACTIVE;
    }

    /** The connection factory, or its like, that the transaction's manager works on; null if it names none. */
    public @Nullable Object resource() {
        return resource;
    }

    /** Keeps a write that has not reached the database yet as evidence, until the transaction is undone. */
    public void add(Effect write) {
        writes.add(write);
    }

    /** Takes over the open writes of a closed connection, if this transaction may span connections, as JTA's does. */
    public void adopt(Effect.Transaction ofConnection) {
        whenUnseenWritesAreUndone(ofConnection::rolledBack);
    }

    /** Runs the action if the transaction is undone, unless all that is written in it passes through one data source. */
    public void whenUnseenWritesAreUndone(Runnable action) {
        if (!onOneDataSource) {
            whenUndone.add(action);
        }
    }

    /** The manager is about to commit, and has recorded that. */
    public void committing(Effect effect) {
        commit = effect;
    }

    /** A watched connection commits or rolls back. If it is this transaction's, it knows better what was written. */
    public void connectionEnds() {
        if (onOneDataSource && commit != null) {
            commit.handedOver();
        }
    }

    @Override
    public void beforeCompletion() {
        execution = null;
    }

    /** A commit of unknown outcome is evidence of its own. */
    @Override
    public void afterCompletion(int status) {
        if (status != STATUS_COMMITTED) {
            writes.rolledBack();
            whenUndone.forEach(Runnable::run);
        }
    }
}
