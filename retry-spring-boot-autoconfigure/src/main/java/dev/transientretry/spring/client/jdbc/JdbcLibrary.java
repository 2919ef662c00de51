package dev.transientretry.spring.client.jdbc;

import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class JdbcLibrary extends Library {

    public JdbcLibrary() {
        super("jdbc", "javax.sql.DataSource");
    }

    @Override
    public Watcher watcher() {
        return new DataSourceWatcher();
    }
}
