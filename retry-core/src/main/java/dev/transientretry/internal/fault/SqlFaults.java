package dev.transientretry.internal.fault;

import static dev.transientretry.spi.DatabaseFaults.LOST;
import static dev.transientretry.spi.DatabaseFaults.NOT_CONNECTED;
import static dev.transientretry.spi.DatabaseFaults.PERMANENT;
import static dev.transientretry.spi.DatabaseFaults.ROLLED_BACK;

import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.sql.SQLTransientException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges database errors by SQLState first, since drivers and pools pick their exception types unreliably. */
final class SqlFaults {

    /** HikariCP, DBCP and Tomcat's pool. HikariCP copies the state of the last failure to connect. */
    private static final Pattern POOL_TIMEOUT =
            Pattern.compile("connection is not available|timeout waiting for idle object|pool empty");

    private static final Pattern ORACLE = Pattern.compile("\\bora-\\d{5}");

    private static final Pattern POOLER_REFUSES = Pattern.compile("authentication failed|no such (user|database)");

    private SqlFaults() {}

    /**
     * Judges a JDBC or R2DBC driver's exception.
     *
     * @return null if neither the state nor the code says anything
     */
    static @Nullable Fault of(Throwable failure, @Nullable String state, int vendorCode) {
        String message = Causes.lowerCaseMessage(failure);
        // The AWS wrapper reports a failover that failed with the state of a connection that was never made.
        if (failure.getClass().getSimpleName().equals("FailoverFailedSQLException")) {
            return LOST;
        }
        // With xopenStates, SQL Server's states say even less than its own do.
        Fault fault = failure.getClass().getName().startsWith("com.microsoft.sqlserver.")
                ? ofSqlServer(vendorCode)
                : ofVendor(state == null ? "" : state, vendorCode, message);
        if (fault == null && state != null && !state.isEmpty()) {
            fault = ofState(state);
        }
        // MySQL, SQL Server and H2 have one state for a connection that broke and one that was never made.
        boolean unsent = POOL_TIMEOUT.matcher(message).find() || causeIs(failure, TypeRule.UNSENT);
        if ((unsent || "08001".equals(state)) && (fault == null || fault.isTransient())) {
            return Stream.of(failure.getStackTrace()).anyMatch(SqlFaults::sends) ? LOST : NOT_CONNECTED;
        }
        return fault;
    }

    /** Null if the exception only wraps another of its kind. */
    static @Nullable Fault of(SQLException failure) {
        Fault fault = of(failure, failure.getSQLState(), failure.getErrorCode());
        if (fault != null || failure.getCause() instanceof SQLException) {
            return fault;
        }
        if (failure instanceof SQLTransientConnectionException) {
            return NOT_CONNECTED;
        }
        if (failure instanceof SQLTransactionRollbackException) {
            return ROLLED_BACK;
        }
        // HikariCP closes a connection that broke, and its complaint at the rollback then hides the first failure.
        boolean lost = "Connection is closed".equals(Causes.message(failure))
                || failure instanceof SQLRecoverableException
                || failure instanceof SQLTransientException
                || causeIs(failure, TypeRule.IO)
                || causeIs(failure, TypeRule.SOCKET_TIMEOUT);
        return lost ? LOST : PERMANENT;
    }

    private static Fault ofState(String state) {
        return switch (state) {
            case "25006", "40000", "40001", "40P01", "55P03", "57014", "90131" -> ROLLED_BACK;
            case "08001", "53300", "57P03" -> NOT_CONNECTED;
            case "08004" -> PERMANENT;
            case "40003", "57P01", "57P02", "57P05", "25P03", "25P04", "90067", "90098", "90121" -> LOST;
            // The driver stopped waiting, and its request to cancel may have come too late.
            case "HYT00", "HY008", "S1T00", "70100" -> LOST;
            default -> state.startsWith("08") ? LOST : PERMANENT;
        };
    }

    /** The errors to which their vendor gives a catch-all state, or a misleading one. */
    private static @Nullable Fault ofVendor(String state, int code, String message) {
        if (ORACLE.matcher(message).find()) {
            return ofOracle(code);
        }
        if (state.startsWith("S0")) {
            return ofSqlServer(code);
        }
        return switch (state + "/" + code) {
            case "08P01/0" -> POOLER_REFUSES.matcher(message).find() ? PERMANENT : null; // PgBouncer
            case "HYT00/50200" -> ROLLED_BACK; // H2
            case "HY000/1020", "HY000/1205", "HY000/1836", "HY000/3024", "HY000/3572" ->
                ROLLED_BACK; // MySQL, as are those below
            case "HY000/1290" -> message.contains("read-only") || message.contains("read_only") ? ROLLED_BACK : null;
            case "25006/1792" -> PERMANENT; // The transaction is read-only, and not the server.
            case "08004/1040", "HY000/1040", "42000/1203", "42000/1226" -> NOT_CONNECTED;
            case "HY000/4031" -> LOST;
            default -> null;
        };
    }

    private static @Nullable Fault ofOracle(int code) {
        return switch (code) {
            case 54, 60, 1013, 2049, 8177, 25402, 30006 -> ROLLED_BACK;
            case 18, 20, 1033, 1034, 1090, 12170, 12514, 12516, 12519, 12520, 12528, 12541 -> NOT_CONNECTED;
            case 28, 1089, 1092, 3113, 3114, 3135, 12537, 12571, 16456, 17002, 17008, 17410, 25401, 25408 -> LOST;
            default -> null;
        };
    }

    private static @Nullable Fault ofSqlServer(int code) {
        return switch (code) {
            case 1205, 1222, 3960, 41301, 41302, 41305, 41325 -> ROLLED_BACK;
            case 4060, 4221, 10928, 10929, 40501, 40613, 42108, 42109, 49918, 49919, 49920 -> NOT_CONNECTED;
            // A failed login, to which xopenStates gives the state of a connection that was never made.
            case 18456 -> PERMANENT;
            case 64, 233, 10053, 10054, 40020, 40143, 40166, 40197, 40540 -> LOST;
            default -> null;
        };
    }

    /** A driver with several hosts connects again when it loses a reply, and then throws only the failure of that. */
    private static boolean sends(StackTraceElement frame) {
        // MySQL's driver does so in a proxy around the statement.
        return frame.getClassName().endsWith("$JdbcInterfaceProxy")
                || (frame.getMethodName().matches("execute\\w*|commit")
                        && frame.getClassName().matches(".*(Statement|Connection)(Impl)?"));
    }

    /** Looks two links down, as a driver may put a type of its own in between. */
    private static boolean causeIs(Throwable failure, TypeRule rule) {
        return Stream.iterate(failure.getCause(), Objects::nonNull, Throwable::getCause)
                .limit(2)
                .anyMatch(cause -> TypeRule.of(cause) == rule);
    }
}
