package dev.transientretry.spring.client.jdbc;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.SqlText;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reports each execution of a statement to its connection. */
final class WatchedStatement extends JdbcProxy {

    private final WatchedConnection connection;
    private final Object connectionProxy;

    /** The SQL that it was prepared with, if it was. */
    private final @Nullable String prepared;

    private final List<String> batch = new ArrayList<>(0);

    WatchedStatement(
            Object statement, @Nullable String prepared, WatchedConnection connection, Object connectionProxy) {
        super(statement);
        this.prepared = prepared;
        this.connection = connection;
        this.connectionProxy = connectionProxy;
    }

    /** The SQL that a method of a connection or a statement is given; null if it takes none. */
    static @Nullable String sqlIn(@Nullable Object[] arguments) {
        return arguments.length > 0 && arguments[0] instanceof String sql ? sql : null;
    }

    @Override
    @Nullable
    Object watch(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "execute", "executeQuery", "executeUpdate", "executeLargeUpdate" -> {
                return execute(method, arguments);
            }
            case "executeBatch", "executeLargeBatch" -> beginBatch();
            case "addBatch" -> {
                if (sqlIn(arguments) != null) {
                    batch.add(sqlIn(arguments));
                }
            }
            case "clearBatch" -> batch.clear();
            case "getConnection" -> {
                return connectionProxy;
            }
            default -> {}
        }
        return forward(method, arguments);
    }

    @Override
    void failed(Throwable failure) {
        connection.failed(failure);
    }

    private @Nullable Object execute(Method method, @Nullable Object[] arguments) throws Throwable {
        SqlText kind = AttemptBinding.current() == null
                ? SqlText.READ
                : judge(arguments.length > 0 ? sqlIn(arguments) : prepared);
        Effect write = connection.begin(kind);
        try {
            return forward(method, arguments);
        } catch (SQLException failure) {
            if (write != null && kind.isAtomic() && DatabaseEffects.isRefusal(failure)) {
                write.refused();
            }
            throw failure;
        }
    }

    /** No failure withdraws a batch, since the database may undo only the statement that failed. */
    private void beginBatch() {
        if (AttemptBinding.current() != null) {
            connection.begin(batch.stream().map(SqlText::of).reduce(judge(prepared), SqlText::orWorse));
        }
        batch.clear();
    }

    private static SqlText judge(@Nullable String sql) {
        return sql == null ? SqlText.READ : SqlText.of(sql);
    }
}
