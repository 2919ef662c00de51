package dev.transientretry.spring.client.jpa;

import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spring.client.SqlText;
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
        // The core knows locks and stale versions by their names.
        if (link.getClass().getSimpleName().matches(".*(Lock|Stale).*")) {
            return null;
        }
        if (link.getCause() == null) {
            return link instanceof QueryTimeoutException ? DatabaseFaults.ROLLED_BACK : DatabaseFaults.PERMANENT;
        }
        boolean lost = link.getCause() instanceof SQLException driver
                && !Causes.anyIs(Causes.of(driver), List.of(PersistenceException.class))
                && DatabaseFaults.LOST.equals(Fault.of(driver));
        return lost && isHarmless(link) ? DatabaseFaults.BROKEN : null;
    }

    @Override
    public boolean isHarmless(Throwable link) {
        return UNCOMMITTED.matcher(Causes.message(link)).lookingAt() || SqlText.quotesRead(link);
    }
}
