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

    public static final String SCRIPT = "dev/transientretry/spring/durable/schema.sql";

    private static final String PLACE = "transient-retry.store";

    private final Database database;
    private final StoreProperties settings;

    public Schema(Database database, StoreProperties settings) {
        this.database = database;
        this.settings = settings;
    }

    /** The table; null if it cannot be used, which is reported. */
    public @Nullable CallTable prepare(Mistakes mistakes) {
        try {
            String product = database.run(connection -> connection.getMetaData().getDatabaseProductName());
            if (!product.equals("PostgreSQL") && !product.equals("H2")) {
                mistakes.add(
                        PLACE,
                        "calls are stored in PostgreSQL or H2, and the DataSource is " + product,
                        "Declare a DataSource for one of them, and name it in transient-retry.store.data-source.");
                return null;
            }
            if (product.equals("H2")) {
                H2.prepare(database);
            }
            if (!tableExists() && settings.createTables()) {
                createTable();
            }
            if (tableExists()) {
                return new CallTable(database, settings.table(), product.equals("PostgreSQL"));
            }
            mistakes.add(
                    PLACE,
                    "the table " + settings.table() + " is missing, cannot be read or lacks columns",
                    "Create it with " + SCRIPT
                            + " from the retry-spring-boot-autoconfigure jar, or set create-tables: true.");
        } catch (DataAccessException failure) {
            StoreLog.LOG.debug("The database cannot be prepared", failure);
            mistakes.add(
                    PLACE,
                    "the database cannot be prepared: " + StoreLog.summary(failure),
                    "Check that it is up, and that its user may create " + settings.table() + " (on H2, is an admin)."
                            + " Log dev.transientretry at DEBUG for the cause.");
        }
        return null;
    }

    private boolean tableExists() {
        String probe = "select policy, stored_at, dead, dead_reason from " + settings.table() + " where 1 = 0";
        try {
            database.run(connection -> Database.query(connection, probe, (row, n) -> n));
            return true;
        } catch (DataAccessException missing) {
            return false;
        }
    }

    private void createTable() {
        EncodedResource script = new EncodedResource(new ByteArrayResource(script().getBytes(UTF_8)), UTF_8);
        try {
            database.atomically(connection -> {
                ScriptUtils.executeSqlScript(connection, script);
                return true;
            });
        } catch (DataAccessException failure) {
            // Of nodes that start together, all but one fail here, once that one has committed the whole script.
            if (!tableExists()) {
                throw failure;
            }
        }
    }

    private String script() {
        String table = settings.table();
        try {
            // An index lives in its table's schema, and its name takes none.
            return new ClassPathResource(SCRIPT, Schema.class.getClassLoader())
                    .getContentAsString(UTF_8)
                    .replaceAll(StoreProperties.DEFAULT_TABLE + "(?=_\\w+ on )", StringUtils.unqualify(table))
                    .replaceAll(StoreProperties.DEFAULT_TABLE + "(?= \\()", table);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
