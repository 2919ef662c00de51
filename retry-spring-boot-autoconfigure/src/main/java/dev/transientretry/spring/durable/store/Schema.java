package dev.transientretry.spring.durable.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transientretry.spring.config.StoreProperties;
import dev.transientretry.spring.mistakes.Mistakes;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.support.EncodedResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.init.ScriptUtils;
import org.springframework.util.StringUtils;

/** Makes a database ready to hold calls. */
public final class Schema {

    public static final String SCRIPTS = "dev/transientretry/spring/durable/";

    private static final String UPGRADE = "upgrade-1-to-2.sql";
    private static final String FIRST_COLUMNS = "policy, stored_at, dead, dead_reason";
    private static final String COLUMNS = FIRST_COLUMNS + ", application, route";

    private static final String PLACE = "transient-retry.store";

    private final Database database;
    private final StoreProperties settings;

    public Schema(Database database, StoreProperties settings) {
        this.database = database;
        this.settings = settings;
    }

    /** The table; null if it cannot be used, which is reported. */
    public @Nullable CallTable prepare(@Nullable String application, Mistakes mistakes) {
        try {
            String product = database.run(connection -> connection.getMetaData().getDatabaseProductName());
            Dialect dialect = Dialect.of(product);
            if (dialect == null) {
                mistakes.add(
                        PLACE,
                        "calls are stored in PostgreSQL, MySQL, MariaDB or H2, and the DataSource is " + product,
                        "Declare a DataSource for one of them, and name it in transient-retry.store.data-source.");
                return null;
            }
            if (dialect == Dialect.H2) {
                H2.prepare(database);
            }
            boolean old = !has(COLUMNS) && has(FIRST_COLUMNS);
            String script = old ? UPGRADE : dialect.script();
            if (!has(COLUMNS) && settings.createTables()) {
                run(script);
            }
            if (has(COLUMNS)) {
                return new CallTable(database, settings.table(), dialect, application);
            }
            mistakes.add(
                    PLACE,
                    "the table " + settings.table()
                            + (old
                                    ? " is of version 1, and this release needs version 2"
                                    : " is missing, cannot be read or lacks columns"),
                    (old ? "Upgrade" : "Create") + " it with " + SCRIPTS + script
                            + " from the retry-spring-boot-autoconfigure jar, or set create-tables: true.");
        } catch (DataAccessException failure) {
            StoreLog.LOG.debug("The database cannot be prepared", failure);
            mistakes.add(
                    PLACE,
                    "the database cannot be prepared: " + StoreLog.summary(failure),
                    "Check that it is up, and that its user may create and alter " + settings.table()
                            + " (on H2, is an admin)."
                            + " If the DataSource routes by tenant and has no default, name another in transient-retry.store.data-source."
                            + " Log dev.transientretry at DEBUG for the cause.");
        }
        return null;
    }

    private boolean has(String columns) {
        String probe = "select " + columns + " from " + settings.table() + " where 1 = 0";
        try {
            database.run(connection -> Database.query(connection, probe, (row, n) -> n));
            return true;
        } catch (DataAccessException missing) {
            return false;
        }
    }

    private void run(String file) {
        EncodedResource script =
                new EncodedResource(new ByteArrayResource(script(file).getBytes(UTF_8)), UTF_8);
        try {
            database.atomically(connection -> {
                ScriptUtils.executeSqlScript(connection, script);
                return true;
            });
        } catch (DataAccessException failure) {
            // Of nodes that start together, all but one fail here, once that one has committed the whole script.
            if (!has(COLUMNS)) {
                throw failure;
            }
        }
    }

    private String script(String file) {
        String table = settings.table();
        try {
            // An index lives in its table's schema, and its name takes none.
            return new ClassPathResource(SCRIPTS + file, Schema.class.getClassLoader())
                    .getContentAsString(UTF_8)
                    .replaceAll(StoreProperties.DEFAULT_TABLE + "(?=_\\w+ on )", StringUtils.unqualify(table))
                    .replaceAll(StoreProperties.DEFAULT_TABLE + "(?= \\(| add )", table);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
