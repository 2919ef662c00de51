package dev.transientretry.spring.client;

import dev.transientretry.Fault;
import dev.transientretry.spi.DatabaseFaults;
import java.sql.SQLException;

/** What the watchers of databases say and ask alike. */
public final class DatabaseEffects {

    /** The words for a statement. */
    public static final String WRITE = "a database write that succeeded or may have";

    /** The words for a commit. */
    public static final String COMMIT = "a database transaction that committed or may have";

    private DatabaseEffects() {}

    /** Whether the database answered a statement or a commit by undoing it: for a conflict, bad data or bad SQL. */
    public static boolean isRefusal(Throwable failure) {
        String state = failure instanceof SQLException sql ? sql.getSQLState() : null;
        return (state != null && state.matches("(22|23|42)..."))
                || DatabaseFaults.ROLLED_BACK.equals(Fault.of(failure));
    }
}
