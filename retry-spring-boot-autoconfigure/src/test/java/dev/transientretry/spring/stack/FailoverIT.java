package dev.transientretry.spring.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.sqlserver.jdbc.SQLServerException;
import dev.transientretry.Fault;
import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Steps;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spring.testing.MySqlServer;
import dev.transientretry.spring.testing.PostgresServer;
import dev.transientretry.spring.testing.Programs;
import dev.transientretry.spring.testing.WatcherContract;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ReflectionUtils;

/** What databases say while they fail over or are full. */
@Timeout(120)
class FailoverIT {

    private final RetryRecorder recorder = new RetryRecorder();
    private final Retrier retrier = Retrier.of(
            RetryPolicy.builder().clock(new VirtualTime()).listener(recorder).build());

    private static JdbcTemplate watched(String url, String user, String password) {
        return new JdbcTemplate(WatcherContract.<DataSource>watched(new DriverManagerDataSource(url, user, password)));
    }

    private void assertSavedByARetry(Runnable mend, Runnable work) {
        retrier.run(() -> {
            if (!StackContract.isFirstAttempt()) {
                mend.run();
            }
            work.run();
        });
        recorder.assertLastCall("default", Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @ParameterizedTest
    @CsvSource({"MARIADB, mariadb", "MARIADB, mysql", "MYSQL, mysql"})
    void aReadOnlyOrFullMySqlIsAskedAgain(MySqlServer.Flavour flavour, String driver) throws SQLException {
        MySqlServer server = MySqlServer.shared(flavour);
        JdbcTemplate admin = server.admin();
        String name = "shop_" + driver;
        Stream.of(
                        "create database %s",
                        "create table %s.entry (id int primary key, n int)",
                        "create user %s identified by 'secret'",
                        "grant all on %1$s.* to %1$s")
                .forEach(sql -> admin.execute(sql.formatted(name)));
        JdbcTemplate jdbc = watched("jdbc:" + driver + "://127.0.0.1:" + server.port() + "/" + name, name, "secret");

        admin.execute("set global read_only = 1");
        assertSavedByARetry(
                () -> admin.execute("set global read_only = 0"), () -> jdbc.update("insert into entry values (1, 0)"));

        admin.execute("alter user " + name + " with max_user_connections 1");
        try (Connection only = jdbc.getDataSource().getConnection()) {
            assertSavedByARetry(
                    () -> admin.execute("alter user " + name + " with max_user_connections 0"),
                    () -> jdbc.update("insert into entry values (2, 0)"));
            assertThat(only.isValid(5)).isTrue();
        }

        if (flavour == MySqlServer.Flavour.MARIADB) {
            assertSavedByARetry(
                    () -> {},
                    () -> new TransactionTemplate(new JdbcTransactionManager(jdbc.getDataSource()))
                            .executeWithoutResult(status -> {
                                jdbc.execute("set innodb_snapshot_isolation = on");
                                jdbc.queryForList("select * from entry");
                                if (StackContract.isFirstAttempt()) {
                                    Steps.repeatable(() -> admin.update("update " + name + ".entry set n = 5"));
                                }
                                jdbc.update("update entry set n = n + 1");
                            }));
        }
        assertThat(jdbc.queryForObject("select count(*) from entry", Integer.class))
                .isEqualTo(2);
    }

    @Test
    void aPostgresThatIsReadOnlyForNowIsAskedAgain() {
        PostgresServer server = PostgresServer.shared();
        String database = server.newDatabase();
        JdbcTemplate admin = new JdbcTemplate(
                new DriverManagerDataSource(server.jdbcUrl(server.newDatabase()), server.user(), server.password()));
        JdbcTemplate jdbc = watched(server.jdbcUrl(database), server.user(), server.password());
        jdbc.execute("create table entry (id int)");
        admin.execute("alter database " + database + " set default_transaction_read_only = on");

        assertSavedByARetry(
                () -> admin.execute("alter database " + database + " reset all"),
                () -> jdbc.update("insert into entry values (1)"));

        assertThat(jdbc.queryForList("select id from entry")).hasSize(1);
    }

    @Test
    void aBadPasswordAtPgBouncerGetsOneAttempt() throws IOException {
        try (Server bouncer = new Server()) {
            Files.writeString(bouncer.home.resolve("users"), "\"shop\" \"secret\"\n");
            Files.writeString(
                    bouncer.home.resolve("ini"),
                    "[databases]\nshop = host=127.0.0.1 port="
                            + PostgresServer.shared().port() + "\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = "
                            + bouncer.port + "\nunix_socket_dir =\nauth_type = md5\nauth_file = users\n"
                            + (System.getProperty("user.name").equals("root") ? "user = nobody\n" : ""));
            Files.setPosixFilePermissions(
                    bouncer.home, java.nio.file.attribute.PosixFilePermissions.fromString("rwxr-xr-x"));
            bouncer.start(Programs.find("pgbouncer"), "ini").listening();

            assertThatThrownBy(() -> retrier.run(
                            () -> watched("jdbc:postgresql://127.0.0.1:" + bouncer.port + "/shop", "shop", "wrong")
                                    .execute("select 1")))
                    .rootCause()
                    .hasMessageContaining("authentication failed");
        }

        recorder.assertLastCall("default", Outcome.PERMANENT, 1);
    }

    @ParameterizedTest
    @CsvSource({
        "42000, 40613, NOT_EXECUTED",
        "08001, 4060, NOT_EXECUTED",
        "42000, 1205, NOT_EXECUTED",
        "S0001, 10054, MAYBE_EXECUTED",
        "42000, 102, PERMANENT",
        "08001, 18456, PERMANENT"
    })
    void sqlServersCodeCountsWhateverItsState(String state, int code, Fault.Kind kind)
            throws ReflectiveOperationException {
        SQLException error = ReflectionUtils.accessibleConstructor(
                        SQLServerException.class, String.class, String.class, int.class, Throwable.class)
                .newInstance("", state, code, null);

        assertThat(Fault.of(error).kind()).isEqualTo(kind);
    }

    @SuppressWarnings("serial")
    static final class FailoverFailedSQLException extends SQLException {
        FailoverFailedSQLException() {
            super("", "08001");
        }
    }

    @Test
    void aFailoverOfTheAwsWrapperThatFailedMayHaveRun() {
        assertThat(Fault.of(new FailoverFailedSQLException())).isEqualTo(DatabaseFaults.LOST);
    }
}
