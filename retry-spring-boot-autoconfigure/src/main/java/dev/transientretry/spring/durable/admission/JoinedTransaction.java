package dev.transientretry.spring.durable.admission;

import dev.transientretry.spring.durable.store.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A writable transaction that the caller has open on the store's database. */
final class JoinedTransaction {

    /** How the transaction came out. */
    enum Ending {
        COMMITTED,
        ROLLED_BACK,
        /** The work was done while it committed, as in one of Hibernate's listeners. */
        PERHAPS_TOO_LATE
    }

    private final Connection connection;

    private final ConnectionHolder holder;

    private JoinedTransaction(ConnectionHolder holder) {
        this.holder = holder;
        this.connection = holder.getConnection();
    }

    /** The transaction on this thread; null if there is none, or it is read-only, over, or on another database or schema. */
    static @Nullable JoinedTransaction on(Database database) {
        DataSource dataSource = database.applications();
        boolean writable = TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly();
        if (writable && TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder) {
            // JPA lends its connection unsynchronized. Otherwise one may be bound just because the caller used it.
            if ((!holder.isSynchronizedWithTransaction() || new Probe(dataSource).seesTransaction())
                    && !hasCommitted()
                    && database.isReachedBy(holder.getConnection())) {
                return new JoinedTransaction(holder);
            }
        }
        return null;
    }

    /** Does the work in the transaction. If it fails, the transaction goes on, where PostgreSQL would have aborted it. */
    <T> T run(Database.Work<T> work) {
        try {
            if (connection.getAutoCommit()) {
                return work.on(connection);
            }
            Savepoint before = connection.setSavepoint();
            try {
                T result = work.on(connection);
                connection.releaseSavepoint(before);
                return result;
            } catch (SQLException | RuntimeException failure) {
                undo(before);
                throw failure;
            }
        } catch (SQLException failure) {
            throw Database.unchecked(failure);
        }
    }

    /** Calls back at the end, while the transaction still has its connection. */
    void whenEnded(Consumer<Ending> callback) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            private boolean inTime;

            @Override
            public void beforeCompletion() {
                inTime = true;
            }

            @Override
            public void afterCompletion(int status) {
                callback.accept(
                        status != STATUS_COMMITTED
                                ? Ending.ROLLED_BACK
                                : inTime ? Ending.COMMITTED : Ending.PERHAPS_TOO_LATE);
            }
        });
    }

    private void undo(Savepoint before) {
        try {
            connection.rollback(before);
        } catch (SQLException gone) {
            // After a deadlock MySQL has rolled back all of the transaction, and what follows must not commit alone.
            holder.setRollbackOnly();
        }
    }

    /** Spring still shows a transaction as active in its {@code afterCommit} callbacks, so only the stack tells. One that began inside such a callback has callbacks of its own. */
    private static boolean hasCommitted() {
        List<TransactionSynchronization> callbacks = TransactionSynchronizationManager.getSynchronizations();
        return !callbacks.isEmpty()
                && StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                        .walk(frames ->
                                frames.anyMatch(frame -> frame.getMethodName().equals("afterCommit")
                                        && callbacks.stream().anyMatch(frame.getDeclaringClass()::isInstance)));
    }

    /** Only a transaction manager may ask a connection's holder whether a transaction runs on it. */
    @SuppressWarnings("serial")
    private static final class Probe extends DataSourceTransactionManager {

        Probe(DataSource dataSource) {
            super(dataSource);
        }

        boolean seesTransaction() {
            return isExistingTransaction(doGetTransaction());
        }
    }
}
