package dev.transientretry.spring.client.transaction;

import dev.transientretry.Fault;
import dev.transientretry.Fault.Kind;
import dev.transientretry.Fault.Origin;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spring.client.SqlText;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.HeuristicCompletionException;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.TransactionTimedOutException;

/** Reads Spring's data access and transaction exceptions. What the driver says beneath them comes before their type. */
final class SpringDataReader implements FaultReader {

    private static final int MOST_LINKS = 100_000;

    @Override
    public List<Class<?>> types() {
        return List.of(DataAccessException.class, TransactionException.class);
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        // Only the innermost one speaks, which also keeps the work linear in a deep chain.
        if (!isSprings(link) || causes(link).anyMatch(SpringDataReader::isSprings)) {
            return null;
        }
        if (link instanceof HeuristicCompletionException || hidesPermanentFailure(link)) {
            return DatabaseFaults.PERMANENT;
        }
        Fault beneath = link.getCause() == null ? null : Fault.of(link.getCause());
        if (beneath == null || beneath.origin() == Origin.UNRECOGNISED) {
            return ofType(link);
        }
        if (!beneath.isTransient()) {
            return DatabaseFaults.PERMANENT;
        }
        if (beneath.origin() == Origin.DATABASE) {
            return beneath;
        }
        if (beneath.kind() == Kind.NOT_EXECUTED || failedToConnect(link)) {
            return DatabaseFaults.NOT_CONNECTED;
        }
        return beneath.effect() == null || SqlText.quotesRead(link) ? DatabaseFaults.BROKEN : DatabaseFaults.LOST;
    }

    @Override
    public boolean isHarmless(Throwable link) {
        return SqlText.quotesRead(link);
    }

    private static Fault ofType(Throwable link) {
        if (link instanceof ConcurrencyFailureException || link instanceof TransactionTimedOutException) {
            return DatabaseFaults.ROLLED_BACK;
        }
        if (failedToConnect(link)) {
            // A cause that no rule knows is a mistake in the set-up, such as a routing key with no data source.
            return link.getCause() == null ? DatabaseFaults.NOT_CONNECTED : DatabaseFaults.PERMANENT;
        }
        boolean broken = link instanceof TransientDataAccessException
                || link instanceof RecoverableDataAccessException
                || link instanceof DataAccessResourceFailureException;
        return broken ? DatabaseFaults.BROKEN : DatabaseFaults.PERMANENT;
    }

    /** A rollback that fails takes the place of the failure that led to it, which another attempt would meet again. */
    private static boolean hidesPermanentFailure(Throwable link) {
        Throwable hidden = hiddenBy(link);
        return hidden != null
                && Causes.of(hidden).stream().allMatch(inner -> hiddenBy(inner) == null)
                && !Fault.of(hidden).isTransient();
    }

    private static @Nullable Throwable hiddenBy(Throwable link) {
        return link instanceof TransactionSystemException system ? system.getApplicationException() : null;
    }

    /** The JDBC type is known by name, since spring-jdbc may be absent, and R2DBC has no type for it. */
    private static boolean failedToConnect(Throwable link) {
        return link instanceof CannotCreateTransactionException
                || link.getClass().getName().endsWith(".CannotGetJdbcConnectionException")
                || "Failed to obtain R2DBC Connection".equals(Causes.message(link));
    }

    private static boolean isSprings(Throwable link) {
        return link instanceof DataAccessException || link instanceof TransactionException;
    }

    private static Stream<Throwable> causes(Throwable link) {
        return Stream.iterate(link.getCause(), Objects::nonNull, Throwable::getCause)
                .limit(MOST_LINKS);
    }
}
