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
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.function.SingletonSupplier;

/**
 * The one database and schema in which calls are stored: those that the application's DataSource gives a thread with no tenant.
 * SQL runs on connections of its own, which a transaction on the thread neither lends nor sees.
 */
public final class Database implements AutoCloseable {

    /** Statements on one connection. */
    @FunctionalInterface
    public interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    /** Where a connection finds a table. A URL's options are left out, since they may hold a password that changes. */
    private record Location(
            String url, @Nullable String catalog, @Nullable String schema) {

        static Location of(Connection connection) throws SQLException {
            return new Location(
                    String.valueOf(connection.getMetaData().getURL()).split("\\?", 2)[0],
                    connection.getCatalog(),
                    connection.getSchema());
        }

        static Location of(DataSource source) throws SQLException {
            try (Connection connection = source.getConnection()) {
                return of(connection);
            }
        }
    }

    private record Home(Location location, DataSource connections) {}

    private final DataSource applications;
    private final SingletonSupplier<Home> home;
    private volatile @Nullable OwnPool pool;

    public Database(DataSource dataSource) {
        // Transaction managers look through this proxy too, and bind their connection to its target.
        this.applications = dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource;
        this.home = SingletonSupplier.of(() -> {
            try {
                return CleanThreads.call(this::findHome);
            } catch (SQLException failure) {
                throw unchecked(failure);
            }
        });
    }

    /** The DataSource that callers have their transactions on. */
    public DataSource applications() {
        return applications;
    }

    /** The store's own connections. */
    public DataSource connections() {
        return home.obtain().connections();
    }

    /** Whether a caller's connection would find the store's table, and not a tenant's. */
    public boolean isReachedBy(Connection connection) {
        try {
            return home.obtain().location().equals(Location.of(connection));
        } catch (SQLException failure) {
            throw unchecked(failure);
        }
    }

    /** Runs one statement, which has committed when this returns, whatever the pool's auto-commit setting. */
    public <T> T run(Work<T> work) {
        return run(work, false);
    }

    /** Runs several statements, which commit together. */
    public <T> T atomically(Work<T> work) {
        return run(work, true);
    }

    @Override
    public void close() throws SQLException {
        OwnPool own = pool;
        if (own != null) {
            own.close();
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

    private <T> T run(Work<T> work, boolean several) {
        try (Connection connection = connections().getConnection()) {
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

    private Home findHome() throws SQLException {
        Location location = Location.of(applications);
        OwnPool own = OwnPool.like(applications);
        pool = own;
        // A wrapper around the pool may choose the schema.
        if (own != null && location.equals(Location.of(own))) {
            return new Home(location, own);
        }
        close();
        return new Home(location, new DelegatingDataSource(applications) {
            @Override
            public Connection getConnection() throws SQLException {
                // A lazy proxy chooses its target only when it is first asked something.
                return CleanThreads.call(() -> {
                    Connection connection = applications.getConnection();
                    connection.getMetaData();
                    return connection;
                });
            }
        });
    }
}
