package dev.transientretry.spring.client.jdbc;

import dev.transientretry.Fault;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.SqlText;
import dev.transientretry.spring.client.ThreadTransaction;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import net.ttddyy.dsproxy.ConnectionInfo;
import net.ttddyy.dsproxy.ExecutionInfo;
import net.ttddyy.dsproxy.QueryInfo;
import net.ttddyy.dsproxy.listener.MethodExecutionContext;
import net.ttddyy.dsproxy.listener.MethodExecutionListener;
import net.ttddyy.dsproxy.listener.QueryExecutionListener;
import net.ttddyy.dsproxy.proxy.ProxyConfig;
import net.ttddyy.dsproxy.proxy.ProxyJdbcObject;
import net.ttddyy.dsproxy.proxy.Stopwatch;
import org.jspecify.annotations.Nullable;

/** Reports the statements, commits and rollbacks of one borrowed connection. Result sets are left as they are. */
final class WatchedConnection implements QueryExecutionListener, MethodExecutionListener, Stopwatch {

    private static final String EFFECT = Effect.class.getName();

    private final Connection connection;
    private final Effect.Transaction open = new Effect.Transaction();
    private Effect.@Nullable Transaction committing;
    private boolean readOnly;

    /** Whether the server has ended the open transaction by itself, as when it deadlocks or the connection breaks. */
    private boolean aborted;

    private WatchedConnection(Connection connection) {
        this.connection = connection;
    }

    /** A connection that comes through a routing data source may be watched already. */
    static Connection of(Connection connection) {
        if (connection instanceof ProxyJdbcObject proxy
                && proxy.getProxyConfig().getStopwatchFactory().create() instanceof WatchedConnection) {
            return connection;
        }
        WatchedConnection watcher = new WatchedConnection(connection);
        ProxyConfig config = ProxyConfig.Builder.create()
                .queryListener(watcher)
                .methodListener(watcher)
                .stopwatchFactory(() -> watcher)
                .build();
        return config.getJdbcProxyFactory().createConnection(connection, new ConnectionInfo(), config);
    }

    @Override
    public void beforeQuery(ExecutionInfo execution, List<QueryInfo> queries) {
        if (AttemptBinding.current() == null) {
            return;
        }
        SqlText kind = SqlText.READ;
        for (QueryInfo query : queries) {
            SqlText next = SqlText.of(query.getQuery());
            kind = next.compareTo(kind) > 0 ? next : kind;
        }
        if (kind != SqlText.READ && !(kind == SqlText.FUNCTION_CALL && readOnly)) {
            Effect write = beginWrite(kind);
            // Of a batch, the database may undo only the statement that failed.
            if (kind.isAtomic() && !execution.isBatch()) {
                execution.addCustomValue(EFFECT, write);
            }
        }
    }

    @Override
    public void afterQuery(ExecutionInfo execution, List<QueryInfo> queries) {
        Throwable failure = execution.getThrowable();
        Effect write = failure == null ? null : execution.getCustomValue(EFFECT, Effect.class);
        if (failure != null && write != null && DatabaseEffects.isRefusal(failure)) {
            write.refused();
        }
    }

    @Override
    public void beforeMethod(MethodExecutionContext call) {
        Object[] arguments = call.getMethodArgs();
        switch (call.getMethod().getName()) {
            case "commit" -> {
                committing = open.committing();
                tellSpring(ThreadTransaction::connectionEnds);
            }
            case "rollback" -> tellSpring(ThreadTransaction::connectionEnds);
            case "setAutoCommit" -> committing = arguments[0].equals(true) ? open.committing() : null;
            case "setReadOnly" -> readOnly = arguments[0].equals(true);
            // What goes through the driver's own API, such as COPY, or through an updatable result set is not seen.
            case "unwrap" -> beginUnseenWork(call.getTarget() instanceof Connection);
            case "createStatement", "prepareStatement" ->
                beginUnseenWork(arguments != null && Arrays.asList(arguments).contains(ResultSet.CONCUR_UPDATABLE));
            default -> {}
        }
    }

    @Override
    public void afterMethod(MethodExecutionContext call) {
        Throwable failure = call.getThrown();
        String method = call.getMethod().getName();
        if (failure != null) {
            failed(failure);
        } else if (committing != null) {
            committing.committed();
        }
        committing = null;
        boolean closed = method.equals("close") && call.getTarget() instanceof Connection;
        if ((method.equals("rollback") && call.getMethod().getParameterCount() == 0 && (failure == null || aborted))
                || (closed && aborted)) {
            open.rolledBack();
        } else if (method.equals("rollback")) {
            open.partlyRolledBack();
        } else if (closed && !open.isEmpty()) {
            // What a close does to open writes is up to the driver and the pool.
            Effect.Transaction left = open.committing();
            tellSpring(transaction -> transaction.adopt(left));
        }
    }

    /** Nothing here needs the time that a call took. */
    @Override
    public Stopwatch start() {
        return this;
    }

    @Override
    public long getElapsedTime() {
        return 0;
    }

    private void failed(Throwable failure) {
        Effect.harmless(AttemptBinding.current()).explains(failure);
        if (committing != null && DatabaseEffects.isRefusal(failure)) {
            committing.rolledBack();
        }
        aborted |= !open.isEmpty()
                && failure instanceof SQLException sql
                && (String.valueOf(sql.getSQLState()).startsWith("40")
                        || Fault.of(sql).origin() == Fault.Origin.DATABASE_CONNECTION);
    }

    private void beginUnseenWork(boolean begins) {
        if (begins && !readOnly && AttemptBinding.current() != null) {
            beginWrite(SqlText.OTHER);
        }
    }

    private Effect beginWrite(SqlText kind) {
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

    private static void tellSpring(Consumer<ThreadTransaction> news) {
        ThreadTransaction transaction = DataSourceWatcher.WITH_SPRING_JDBC && AttemptBinding.current() != null
                ? ThreadTransaction.current()
                : null;
        if (transaction != null) {
            news.accept(transaction);
        }
    }
}
