package dev.transientretry.spring.client.jdbc;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.SqlText;
import dev.transientretry.spring.client.ThreadTransaction;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports the writes, commits and rollbacks of one borrowed connection. */
final class WatchedConnection extends JdbcProxy {

    private final Connection connection;
    private final Effect.Transaction open = new Effect.Transaction();
    private boolean readOnly;

    /** Whether the server has ended the open transaction by itself, as when it deadlocks or the connection breaks. */
    private boolean aborted;

    private WatchedConnection(Connection connection) {
        super(connection);
        this.connection = connection;
    }

    /** A connection that comes through a routing data source may be watched already. */
    @SuppressWarnings("ReferenceEquality") // A proxy equals its target.
    static Connection of(Connection connection) {
        return targetOf(connection) != connection ? connection : new WatchedConnection(connection).as(Connection.class);
    }

    @Override
    @Nullable
    Object watch(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "createStatement", "prepareStatement", "prepareCall" -> {
                return statement(proxy, method, arguments);
            }
            case "commit" -> {
                Effect.Transaction commit = open.committing();
                tellSpring(ThreadTransaction::connectionEnds);
                return commit(commit, method, arguments);
            }
            case "setAutoCommit" -> {
                if (Boolean.TRUE.equals(arguments[0])) {
                    return commit(open.committing(), method, arguments);
                }
            }
            case "rollback" -> {
                return rollBack(method, arguments);
            }
            case "close" -> {
                return close(method, arguments);
            }
            case "setReadOnly" -> readOnly = Boolean.TRUE.equals(arguments[0]);
            case "unwrap" -> beginUnseenWork();
            default -> {}
        }
        return forward(method, arguments);
    }

    @Override
    void failed(Throwable failure) {
        Effect.harmless(AttemptBinding.current()).explains(failure);
        aborted |= !open.isEmpty()
                && failure instanceof SQLException sql
                && (String.valueOf(sql.getSQLState()).startsWith("40")
                        || Fault.of(sql).origin() == Fault.Origin.DATABASE_CONNECTION);
    }

    /** Records a statement that this thread's attempt is about to run; null if it changes nothing. */
    @Nullable
    Effect begin(SqlText kind) {
        if (kind == SqlText.READ || (kind == SqlText.FUNCTION_CALL && readOnly)) {
            return null;
        }
        Effect write = Effect.begin(DatabaseEffects.WRITE);
        write.sent();
        aborted = false;
        try {
            if (kind == SqlText.COMMIT
                    || (kind == SqlText.DEFINITION
                            && connection.getMetaData().dataDefinitionCausesTransactionCommit())) {
                open.committing();
            } else if (!connection.getAutoCommit()) {
                open.add(write);
            }
        } catch (SQLException broken) {
            // Nothing says that the write is in a transaction, so it stands.
        }
        return write;
    }

    private Object statement(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        if (arguments.length > 1 && Arrays.asList(arguments).contains(ResultSet.CONCUR_UPDATABLE)) {
            beginUnseenWork();
        }
        return new WatchedStatement(
                        requireNonNull(forward(method, arguments)), WatchedStatement.sqlIn(arguments), this, proxy)
                .as(method.getReturnType());
    }

    private @Nullable Object commit(Effect.Transaction commit, Method method, @Nullable Object[] arguments)
            throws Throwable {
        try {
            forward(method, arguments);
        } catch (SQLException failure) {
            if (DatabaseEffects.isRefusal(failure)) {
                commit.rolledBack();
            }
            throw failure;
        }
        commit.committed();
        return null;
    }

    /** With an argument, it goes back to a savepoint only. */
    private @Nullable Object rollBack(Method method, @Nullable Object[] arguments) throws Throwable {
        tellSpring(ThreadTransaction::connectionEnds);
        boolean done = false;
        try {
            forward(method, arguments);
            done = true;
            return null;
        } finally {
            if (arguments.length == 0 && (done || aborted)) {
                open.rolledBack();
            } else {
                open.partlyRolledBack();
            }
        }
    }

    private @Nullable Object close(Method method, @Nullable Object[] arguments) throws Throwable {
        try {
            return forward(method, arguments);
        } finally {
            if (aborted) {
                open.rolledBack();
            } else if (!open.isEmpty()) {
                // What a close does to open writes is up to the driver and the pool.
                Effect.Transaction left = open.committing();
                tellSpring(transaction -> transaction.adopt(left));
            }
        }
    }

    /** What goes through the driver's own API, such as COPY, or through an updatable result set is not seen. */
    private void beginUnseenWork() {
        if (!readOnly && AttemptBinding.current() != null) {
            begin(SqlText.OTHER);
        }
    }

    private static void tellSpring(Consumer<ThreadTransaction> news) {
        ThreadTransaction transaction = DataSourceWatcher.WITH_SPRING_JDBC && AttemptBinding.current() != null
                ? ThreadTransaction.current()
                : null;
        if (transaction != null) {
            news.accept(transaction);
        }
    }
}
