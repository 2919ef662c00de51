package dev.transientretry.spring.durable.store;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.ConnectionFactory;
import org.apache.commons.dbcp2.PoolableConnectionFactory;
import org.apache.tomcat.jdbc.pool.DataSourceProxy;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ClassUtils;

/** A few connections with the settings of the application's pool, so that storing never waits for callers who hold all of that. */
interface OwnPool extends DataSource, AutoCloseable {

    int SIZE = 4;

    @Override
    void close() throws SQLException;

    /** Null unless the DataSource is a pool of HikariCP, Tomcat or DBCP, or leads to one. It must have made a connection already. */
    static @Nullable OwnPool like(DataSource source) throws SQLException {
        Object hikari = find(source, "com.zaxxer.hikari.HikariDataSource");
        Object tomcat = find(source, "org.apache.tomcat.jdbc.pool.DataSourceProxy");
        Object dbcp = find(source, "org.apache.commons.dbcp2.BasicDataSource");
        return hikari != null
                ? new Hikari(hikari)
                : tomcat != null ? new Tomcat(tomcat) : dbcp != null ? new Dbcp(dbcp) : null;
    }

    private static @Nullable Object find(DataSource source, String name) throws SQLException {
        ClassLoader loader = OwnPool.class.getClassLoader();
        if (!ClassUtils.isPresent(name, loader)) {
            return null;
        }
        Class<?> type = ClassUtils.resolveClassName(name, loader);
        // Tomcat's pool does not unwrap to itself.
        return source.isWrapperFor(type)
                ? source.unwrap(type)
                : type.isInstance(source)
                        ? source
                        : source instanceof DelegatingDataSource wrapper && wrapper.getTargetDataSource() != null
                                ? find(wrapper.getTargetDataSource(), name)
                                : null;
    }

    final class Hikari extends HikariDataSource implements OwnPool {

        private final HikariDataSource model;

        private Hikari(Object pool) {
            this.model = (HikariDataSource) pool;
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

    final class Tomcat extends org.apache.tomcat.jdbc.pool.DataSource implements OwnPool {

        private Tomcat(Object pool) {
            BeanUtils.copyProperties(
                    ((DataSourceProxy) pool).getPoolProperties(), getPoolProperties(), "name", "validatorClassName");
            setInitialSize(1);
            setMinIdle(1);
            setMaxIdle(SIZE);
            setMaxActive(SIZE);
            setDefaultAutoCommit(true);
            setDefaultTransactionIsolation(TRANSACTION_READ_COMMITTED);
            setJmxEnabled(false);
        }
    }

    final class Dbcp extends BasicDataSource implements OwnPool {

        private final BasicDataSource model;

        private Dbcp(Object pool) {
            this.model = (BasicDataSource) pool;
            setDefaultCatalog(model.getDefaultCatalog());
            setDefaultSchema(model.getDefaultSchema());
            setConnectionInitSqls(model.getConnectionInitSqls());
            setValidationQuery(model.getValidationQuery());
            setMaxConn(model.getMaxConnDuration());
            setMaxTotal(SIZE);
            setMaxWait(Duration.ofSeconds(30));
            setDefaultAutoCommit(true);
            setDefaultTransactionIsolation(TRANSACTION_READ_COMMITTED);
        }

        /** The driver's properties, such as those for TLS, have no getter. */
        @Override
        protected ConnectionFactory createConnectionFactory() {
            return ((PoolableConnectionFactory) model.getConnectionPool().getFactory()).getConnectionFactory();
        }
    }
}
