package dev.transientretry.internal.fault;

import static dev.transientretry.spi.DatabaseFaults.LOST;
import static dev.transientretry.spi.DatabaseFaults.NOT_CONNECTED;
import static dev.transientretry.spi.DatabaseFaults.PERMANENT;
import static dev.transientretry.spi.DatabaseFaults.ROLLED_BACK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Fault;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlFaultsTest {

    private static final Map<String, Fault> FAULTS =
            Map.of("rolled back", ROLLED_BACK, "not connected", NOT_CONNECTED, "lost", LOST, "permanent", PERMANENT);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PostgreSQL deadlock                | 40P01 | 0     | rolled back
            PostgreSQL lock timeout            | 55P03 | 0     | rolled back
            PostgreSQL is starting             | 57P03 | 0     | not connected
            PostgreSQL at aurora-12345 is full | 53300 | 0     | not connected
            PostgreSQL is shutting down        | 57P01 | 0     | lost
            PostgreSQL aborted transaction     | 25P02 | 0     | permanent
            PostgreSQL has no TLS              | 08004 | 0     | permanent
            PostgreSQL disk is full            | 53100 | 0     | permanent
            Standard constraint at commit      | 40002 | 0     | permanent
            Standard completion unknown        | 40003 | 0     | lost
            H2 lock timeout                    | HYT00 | 50200 | rolled back
            H2 concurrent update               | 90131 | 90131 | rolled back
            MySQL deadlock                     | 40001 | 1213  | rolled back
            MySQL lock wait timeout            | HY000 | 1205  | rolled back
            MySQL NOWAIT                       | HY000 | 3572  | rolled back
            MySQL too many connections         | 08004 | 1040  | not connected
            MySQL link failure                 | 08S01 | 0     | lost
            MySQL access denied                | 28000 | 1045  | permanent
            MySQL field has no default         | HY000 | 1364  | permanent
            MySQL has SQL Server's lock code   | 21000 | 1222  | permanent
            SQL Server deadlock                | 40001 | 1205  | rolled back
            SQL Server lock timeout            | S00051| 1222  | rolled back
            SQL Server snapshot conflict       | S0002 | 3960  | rolled back
            SQL Server database unavailable    | S0001 | 40613 | not connected
            SQL Server failover                | S0001 | 40197 | lost
            SQL Server query timeout           | HY008 | 0     | lost
            SQL Server login failed            | S0001 | 18456 | permanent
            ORA-00060 deadlock                 | 61000 | 60    | rolled back
            ORA-08177 cannot serialize         | 72000 | 8177  | rolled back
            Listener refused: ORA-12514        | 08006 | 12514 | not connected
            ORA-03113 end of file              | 08006 | 3113  | lost
            ORA-01017 bad password             | 72000 | 1017  | permanent
            ORA-00001 unique constraint        | 23000 | 1     | permanent
            PostgreSQL is a standby            | 25006 | 0     | rolled back
            password authentication failed     | 08P01 | 0     | permanent
            PgBouncer query_wait_timeout       | 08P01 | 0     | lost
            MySQL runs with --read-only        | HY000 | 1290  | rolled back
            MySQL runs with --secure-file-priv | HY000 | 1290  | permanent
            MySQL read-only transaction        | 25006 | 1792  | permanent
            MariaDB record has changed         | HY000 | 1020  | rolled back
            MariaDB too many connections       | HY000 | 1040  | not connected
            MariaDB user has used up its limit | 42000 | 1226  | not connected
            ORA-25402 must roll back           | 99999 | 25402 | rolled back
            ORA-25408 cannot safely replay     | 99999 | 25408 | lost
            Another vendor has Oracle's code   | 42000 | 60    | permanent
            Connection is closed               |       | 0     | lost
            Timeout: Pool empty                |       | 0     | not connected
            No such column                     |       | 0     | permanent
            """)
    void stateAndCodeDecide(String message, String state, int code, String fault) {
        assertThat(BuiltInFaults.of(new SQLException(message, state, code))).isEqualTo(FAULTS.get(fault));
    }

    @Test
    void stateWinsOverType() {
        assertThat(BuiltInFaults.of(new SQLTransientConnectionException("Connection is not available", "28P01")))
                .isEqualTo(PERMANENT);
        assertThat(BuiltInFaults.of(new SQLNonTransientException("deadlock", "40001")))
                .isEqualTo(ROLLED_BACK);
    }

    @Test
    void typeAndCauseDecideWithoutState() {
        assertThat(BuiltInFaults.of(new SQLTransientConnectionException())).isEqualTo(NOT_CONNECTED);
        assertThat(BuiltInFaults.of(new SQLTransactionRollbackException())).isEqualTo(ROLLED_BACK);
        assertThat(BuiltInFaults.of(new SQLRecoverableException())).isEqualTo(LOST);
        assertThat(BuiltInFaults.of(new SQLTimeoutException())).isEqualTo(LOST);
        assertThat(BuiltInFaults.of(new SQLException(new EOFException()))).isEqualTo(LOST);
        assertThat(BuiltInFaults.of(new SQLException(new SQLException("deadlock", "40001"))))
                .isEqualTo(ROLLED_BACK);
    }

    @Test
    void connectionThatWasNeverMadeIsNotLost() {
        assertThat(BuiltInFaults.of(new SQLException("link failure", "08S01", new IOException(new ConnectException()))))
                .isEqualTo(NOT_CONNECTED);
        assertThat(BuiltInFaults.of(new SQLTransientConnectionException("Connection is not available", "08006")))
                .isEqualTo(NOT_CONNECTED);
    }
}
