package dev.transientretry.spring.client.database;

import static dev.transientretry.spi.DatabaseFaults.BROKEN;
import static dev.transientretry.spi.DatabaseFaults.LOST;
import static dev.transientretry.spi.DatabaseFaults.NOT_CONNECTED;
import static dev.transientretry.spi.DatabaseFaults.PERMANENT;
import static dev.transientretry.spi.DatabaseFaults.ROLLED_BACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.transientretry.Fault;
import dev.transientretry.internal.fault.BuiltInFaults;
import dev.transientretry.spring.client.SqlText;
import io.r2dbc.spi.R2dbcBadGrammarException;
import io.r2dbc.spi.R2dbcRollbackException;
import io.r2dbc.spi.R2dbcTimeoutException;
import jakarta.persistence.NoResultException;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.RollbackException;
import java.io.EOFException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.hibernate.StaleStateException;
import org.hibernate.exception.JDBCConnectionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.HeuristicCompletionException;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.UnexpectedRollbackException;

class DatabaseReadersTest {

    private static SQLException reset() {
        return new SQLException("I/O error", "08006");
    }

    static Stream<Arguments> failures() {
        return Stream.of(
                arguments(new OptimisticLockingFailureException("stale"), ROLLED_BACK),
                arguments(new OptimisticLockException(), ROLLED_BACK),
                arguments(new StaleStateException("stale"), ROLLED_BACK),
                arguments(
                        new TransactionSystemException("commit", new RollbackException(new OptimisticLockException())),
                        ROLLED_BACK),
                arguments(new TransactionTimedOutException("late"), ROLLED_BACK),
                arguments(new R2dbcRollbackException(), ROLLED_BACK),
                arguments(new CannotGetJdbcConnectionException("no connection", reset()), NOT_CONNECTED),
                arguments(
                        new CannotCreateTransactionException("no connection", new R2dbcTimeoutException()),
                        NOT_CONNECTED),
                arguments(
                        new CannotGetJdbcConnectionException("no connection", new IllegalStateException()), PERMANENT),
                arguments(
                        new CannotGetJdbcConnectionException(
                                "no connection", new SQLException("TLS", "08006", new CertificateException())),
                        PERMANENT),
                arguments(new EmptyResultDataAccessException(1), PERMANENT),
                arguments(new NoResultException(), PERMANENT),
                arguments(new UnexpectedRollbackException("marked"), PERMANENT),
                arguments(new R2dbcBadGrammarException(), PERMANENT),
                arguments(
                        new HeuristicCompletionException(
                                HeuristicCompletionException.STATE_MIXED, new SQLException("deadlock", "40001")),
                        PERMANENT),
                arguments(new QueryTimeoutException("a store with no SQL"), BROKEN),
                arguments(new DataAccessResourceFailureException("a store with no SQL", new EOFException()), BROKEN),
                arguments(
                        new DataAccessResourceFailureException("StatementCallback; SQL [select 1]; I/O error", reset()),
                        BROKEN),
                arguments(
                        new DataAccessResourceFailureException(
                                "StatementCallback; SQL [delete from t]; I/O error", reset()),
                        LOST),
                arguments(new DataAccessResourceFailureException("ConnectionCallback; I/O error", reset()), LOST),
                arguments(
                        new JDBCConnectionException(
                                "JDBC exception executing SQL [SELECT 1] [I/O error]", reset(), "n/a"),
                        BROKEN),
                arguments(
                        new JDBCConnectionException("JDBC exception executing SQL [I/O error]", reset(), "select 1"),
                        BROKEN),
                arguments(
                        new JDBCConnectionException(
                                "JDBC exception executing SQL [I/O error]", reset(), "delete from t returning id"),
                        LOST));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void failureIsReadThroughItsWrappers(Throwable failure, Fault expected) {
        assertThat(BuiltInFaults.of(failure)).isEqualTo(expected);
    }

    @Test
    void deepAndCyclicChainsAreClassified() {
        Throwable deep = reset();
        for (int i = 0; i < 5_000; i++) {
            deep = new DataAccessResourceFailureException("wrapper", new RollbackException(deep));
        }
        assertThat(BuiltInFaults.of(deep)).isEqualTo(LOST);

        TransactionSystemException cyclic = new TransactionSystemException("rollback", reset());
        cyclic.initApplicationException(new IllegalStateException(cyclic));
        assertThat(BuiltInFaults.of(cyclic)).isEqualTo(LOST);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT updated_at FROM t;",
                "select count(*), cast(a as decimal(9, 2)), b::varchar(3) from t where c in (select max(c) from t) fetch first (1) rows only",
                "with a(x) as (values (1)), b (y, z) as materialized (select 1, nextval('s')) select * from a, b",
                "select e.name from entry e where e.name like ? escape '\\' order by lower(e.name)",
                "/* insert */ (select 1) -- delete",
                "select $$ delete $$, $q$; $$ $q$ from v$session where a = $1 and b = $2",
                "select * from t where kind = 'delete; it''s' for no key update",
                "with recent as (select \"update\" from t) select * from recent"
            })
    void statementOnlyReads(String sql) {
        assertThat(SqlText.of(sql)).isEqualTo(SqlText.READ);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{call settle(?)}",
                "select pay(1)",
                "select shop.count(1)",
                "select payé(1)",
                "select f(a) as b from (select 1) t",
                "set session autocommit = 1",
                "select * from \"shop\".\"pay\" (?)",
                "select 'it\\'s', pay(1), 'x'",
                "select $$it's$$, pay(1), $$it's$$",
                "select $1, pay($2), $1",
                "select 1 /*! , pay(1) */",
                "select 1; truncate t",
                "select * into copy from t",
                "with gone as (DELETE from t returning *) select * from gone"
            })
    void statementMayWrite(String sql) {
        assertThat(SqlText.of(sql)).isNotEqualTo(SqlText.READ);
    }
}
