package dev.transientretry.spring.durable.store;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A few connections with the settings of the application's pool, so that storing never waits for callers who hold all of that. */
final class OwnPool extends HikariDataSource {

    private static final int SIZE = 4;

    private final HikariDataSource model;

    private OwnPool(HikariDataSource model) {
        this.model = model;
        model.copyStateTo(this);
        setPoolName("transient-retry");
        setMaximumPoolSize(SIZE);
        setMinimumIdle(1);
        setAutoCommit(true);
        setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        setRegisterMbeans(false);
        setHealthCheckRegistry(null);
        if (getMetricRegistry() != null) {
            setMetricRegistry(null);
        }
        setMetricsTrackerFactory(null);
    }

    /** Null unless the DataSource is a HikariCP pool, or leads to one. */
    static @Nullable DataSource like(DataSource dataSource) throws SQLException {
        return dataSource.isWrapperFor(HikariDataSource.class)
                ? new OwnPool(dataSource.unwrap(HikariDataSource.class))
                : null;
    }

    /** They may be rotated while the application runs, or be a token that a subclass makes each time. */
    @Override
    public Credentials getCredentials() {
        return model.getCredentials();
    }

    @Override
    public String getUsername() {
        return model.getUsername();
    }

    @Override
    public String getPassword() {
        return model.getPassword();
    }
}
