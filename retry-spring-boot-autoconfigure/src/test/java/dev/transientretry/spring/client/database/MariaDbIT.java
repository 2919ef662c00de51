package dev.transientretry.spring.client.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.VoidTask;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.MySqlServer;
import dev.transientretry.spring.testing.WatcherContract;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What MariaDB and its two drivers do that PostgreSQL does not. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MariaDbIT {

    private final RetryRecorder recorder = new RetryRecorder();
    private final Retrier retrier = Retrier.of(
            RetryPolicy.builder().clock(new VirtualTime()).listener(recorder).build());
    private MySqlServer server;
    private JdbcTemplate outsider;

    @BeforeAll
    void start() throws IOException {
        server = new MySqlServer(MySqlServer.Flavour.MARIADB);
        outsider = new JdbcTemplate(
                new DriverManagerDataSource("jdbc:mariadb://127.0.0.1:" + server.port() + "/test?user=root"));
        outsider.execute("create table entry (id int)");
        outsider.execute("create table account (id int primary key) select 1 as id");
        outsider.execute(
                "create procedure pay() begin set innodb_lock_wait_timeout = 0; insert into entry values (1); select id from account for update; end");
    }

    @AfterAll
    void stop() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void reset() {
        outsider.update("delete from entry");
    }

    @Test
    void aProcedureThatInsertsAndThenMeetsALockIsNotRepeated() throws SQLException {
        JdbcTemplate jdbc = new JdbcTemplate(WatcherContract.watched(outsider.getDataSource()));

        try (Connection rival = outsider.getDataSource().getConnection()) {
            rival.setAutoCommit(false);
            rival.createStatement().execute("select id from account for update");
            assertOneRow(() -> jdbc.update("call pay()"));
        }
    }

    @Test
    void aWriteThatAChangeOfSchemaCommittedIsNotUndoneByTheRollback() {
        DataSource source = WatcherContract.watched(outsider.getDataSource());
        JdbcTemplate jdbc = new JdbcTemplate(source);

        assertOneRow(() -> new TransactionTemplate(new JdbcTransactionManager(source)).executeWithoutResult(status -> {
            jdbc.update("insert into entry values (1)");
            jdbc.execute("drop table if exists scratch");
            throw Apps.refused();
        }));
    }

    @ParameterizedTest
    @CsvSource({
        "jdbc:mariadb:sequential, retriesAllDown=1, true",
        "jdbc:mysql, retriesAllDown=1, true",
        "jdbc:mariadb:sequential, retriesAllDown=1, false",
        "jdbc:mysql, retriesAllDown=1, false"
    })
    void aLostInsertIsNotRepeatedWhenTheDriversOwnReconnectIsRefused(String scheme, String options, boolean watched) {
        assertOneRow(() -> {
            try (CuttingProxy proxy = new CuttingProxy(server.port())) {
                String host = "127.0.0.1:" + proxy.port();
                DataSource source =
                        new DriverManagerDataSource(scheme + "://" + host + "," + host + "/test?user=root&" + options);
                try (Connection connection = (watched ? WatcherContract.watched(source) : source).getConnection()) {
                    if (RetryContext.current().attempt() == 1) {
                        proxy.loseNextReplyAndGo();
                    }
                    new JdbcTemplate(new SingleConnectionDataSource(connection, true))
                            .update("insert into entry values (1)");
                }
            }
        });
    }

    private void assertOneRow(VoidTask<?> work) {
        Throwable failure = catchThrowable(() -> retrier.run(work));

        assertThat(outsider.queryForList("select id from entry"))
                .as("after %s", failure)
                .hasSize(1);
        recorder.assertLastCall("default", Outcome.UNSAFE, 1);
    }
}
