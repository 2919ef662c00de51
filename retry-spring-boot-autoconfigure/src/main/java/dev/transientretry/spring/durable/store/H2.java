package dev.transientretry.spring.durable.store;

import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** Works around the two habits of H2 that lose calls. */
final class H2 {

    private H2() {}

    static void prepare(Database database) {
        boolean inMemory = database.run(connection ->
                        Database.query(connection, "select database_path() is null", (row, n) -> row.getBoolean(1)))
                .get(0);
        if (inMemory) {
            StoreLog.LOG.warn("Durable calls are stored in an in-memory database, so they are not durable: a restart"
                    + " loses them. Use a database server, or a file, as in jdbc:h2:file:./data/app.");
            return;
        }

        // It takes an admin user, and start-up is the time to say so.
        flush(database);
        database.run(H2::keepOpenAtExit);
    }

    /**
     * H2 acknowledges a commit up to half a second before it writes it, and a kill in between loses it. It also closes the whole
     * database if a thread is interrupted while it writes, so the writing is left to one that nobody can interrupt.
     */
    static void flush(Database database) {
        try {
            CleanThreads.call(() -> database.run(connection -> Database.update(connection, "checkpoint sync")));
        } catch (SQLException failure) {
            throw Database.unchecked(failure);
        }
    }

    /**
     * H2 has a shutdown hook of its own, which closes the file while the context is still storing calls. This does what
     * {@code DB_CLOSE_ON_EXIT=FALSE} in the URL would have done, for which there is no statement.
     */
    private static boolean keepOpenAtExit(Connection connection) throws SQLException {
        try {
            Object h2 = connection.getMetaData().unwrap(DatabaseMetaData.class).getConnection();
            Object session = h2.getClass().getMethod("getSession").invoke(h2);
            if (!(Boolean) session.getClass().getMethod("isRemote").invoke(session)) {
                Object file = session.getClass().getMethod("getDatabase").invoke(session);
                Method unregister = Class.forName(
                                "org.h2.engine.OnExitDatabaseCloser",
                                true,
                                file.getClass().getClassLoader())
                        .getDeclaredMethod("unregister", file.getClass());
                unregister.setAccessible(true);
                unregister.invoke(null, file);
            }
            return true;
        } catch (ReflectiveOperationException | InaccessibleObjectException hidden) {
            StoreLog.LOG.warn(
                    "Unless its URL has ;DB_CLOSE_ON_EXIT=FALSE, H2 closes itself as the JVM exits, and a durable"
                            + " call that meets the shutdown fails in place of being stored.");
            return false;
        }
    }
}
