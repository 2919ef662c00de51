package dev.transientretry.spring.durable.store;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** Runs SQL on connections of its own, which a transaction on the thread neither lends nor sees. */
public final class Database {

    /** Statements on one connection. */
    @FunctionalInterface
    public interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    private final DataSource dataSource;

    public Database(DataSource dataSource) {
        // Transaction managers look through this proxy too, and bind their connection to its target.
        this.dataSource = dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource;
    }

    public DataSource dataSource() {
        return dataSource;
    }

    /** Runs one statement, which has committed when this returns, whatever the pool's auto-commit setting. */
    public <T> T run(Work<T> work) {
        return run(work, false);
    }

    /** Runs several statements, which commit together. */
    public <T> T atomically(Work<T> work) {
        return run(work, true);
    }

    private <T> T run(Work<T> work, boolean several) {
        try (Connection connection = dataSource.getConnection()) {
            boolean autoCommit = connection.getAutoCommit();
            if (autoCommit && !several) {
                return work.on(connection);
            }
            connection.setAutoCommit(false);
            try {
                T result = work.on(connection);
                connection.commit();
                return result;
            } catch (SQLException | RuntimeException failure) {
                connection.rollback();
                throw failure;
            } finally {
                connection.setAutoCommit(autoCommit);
            }
        } catch (SQLException failure) {
            throw unchecked(failure);
        }
    }

    public static RuntimeException unchecked(SQLException failure) {
        return new UncategorizedSQLException("Stored calls", null, failure);
    }

    static int update(Connection connection, String sql, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            new ArgumentPreparedStatementSetter(values).setValues(statement);
            return statement.executeUpdate();
        }
    }

    static <T> List<T> query(Connection connection, String sql, RowMapper<T> mapper, @Nullable Object... values)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            new ArgumentPreparedStatementSetter(values).setValues(statement);
            try (ResultSet rows = statement.executeQuery()) {
                return new RowMapperResultSetExtractor<>(mapper).extractData(rows);
            }
        }
    }
}
