package dev.transientretry.spring.jdbc;

import dev.transientretry.Fault;
import dev.transientretry.internal.fault.FaultReader;
import dev.transientretry.internal.fault.SqlFaults;
import jakarta.persistence.PersistenceException;
import jakarta.persistence.QueryTimeoutException;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the exceptions of JPA and Hibernate. */
final class JpaReader implements FaultReader {

    /** Hibernate's words for a statement that failed in a flush, and so before the COMMIT, or that was never sent. */
    private static final Pattern UNCOMMITTED =
            Pattern.compile("could not (execute (statement|batch)|prepare statement)|Unable to acquire JDBC");

    @Override
    public List<Class<?>> types() {
        return List.of(PersistenceException.class);
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        if (!(link instanceof PersistenceException) || SqlFaults.isConflict(link)) {
            return null;
        }
        if (link.getCause() == null) {
            return link instanceof QueryTimeoutException ? SqlFaults.ROLLED_BACK : SqlFaults.PERMANENT;
        }
        boolean lost = link.getCause() instanceof SQLException driver
                && SqlFaults.LOST.equals(SqlFaults.of(driver, driver.getSQLState(), driver.getErrorCode()));
        return lost && (UNCOMMITTED.matcher(String.valueOf(link.getMessage())).lookingAt() || SqlText.quotesRead(link))
                ? SqlFaults.BROKEN
                : null;
    }
}
