package dev.transientretry.spring.client.database;

import dev.transientretry.Outcome;
import dev.transientretry.spring.AutoConfigureTransientRetry;
import dev.transientretry.spring.testing.PostgresServer;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcClientAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One application for a test class, with retry in virtual time, and a second way into its database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DatabaseFixture {

    final AtomicInteger attempts = new AtomicInteger();
    ConfigurableApplicationContext context;
    RetryRecorder recorder;

    /** Goes round the application's pool, its transactions and any proxy. */
    JdbcTemplate outsider;

    void start(String directUrl, List<Class<?>> sources, String... properties) {
        outsider =
                new JdbcTemplate(new DriverManagerDataSource(directUrl, PostgresServer.USER, PostgresServer.PASSWORD));
        outsider.execute("create table entry (id int, version int)");
        outsider.execute("create table account (id int primary key, balance int)");
        context = new SpringApplicationBuilder(Retry.class)
                .sources(sources.toArray(Class<?>[]::new))
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(
                        "spring.datasource.username=" + PostgresServer.USER,
                        "spring.datasource.password=" + PostgresServer.PASSWORD)
                .properties(properties)
                .run();
        recorder = context.getBean(RetryRecorder.class);
    }

    @BeforeEach
    void reset() {
        attempts.set(0);
        recorder.reset();
        outsider.update("delete from entry");
        outsider.update("delete from account");
        outsider.update("insert into account values (1, 100), (2, 100)");
    }

    @AfterAll
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    /** Counts an attempt, and runs the fault if it is the first. */
    void firstTime(Runnable fault) {
        if (attempts.incrementAndGet() == 1) {
            fault.run();
        }
    }

    /** A transient failure that has nothing to do with the database. */
    static void networkFails() {
        throw new UncheckedIOException(new ConnectException());
    }

    List<Integer> entries() {
        return outsider.queryForList("select id from entry order by id", Integer.class);
    }

    List<Integer> balances() {
        return outsider.queryForList("select balance from account order by id", Integer.class);
    }

    void assertEnded(Outcome outcome, int attemptCount) {
        recorder.assertLastCall("default", outcome, attemptCount);
    }

    /** Runs statements in another transaction, which stays open until the returned action commits it. */
    Runnable rival(String... statements) {
        try {
            Connection connection = outsider.getDataSource().getConnection();
            connection.setAutoCommit(false);
            try (Statement statement = connection.createStatement()) {
                for (String sql : statements) {
                    statement.execute(sql);
                }
            }
            return () -> {
                try (connection) {
                    connection.commit();
                } catch (SQLException e) {
                    throw new IllegalStateException(e);
                }
            };
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Makes the COMMIT of a PostgreSQL transaction fail, by a write skew whose other half commits first. */
    void skew(Consumer<String> inOwnTransaction) {
        inOwnTransaction.accept("set transaction isolation level serializable");
        inOwnTransaction.accept("update account set balance = (select min(balance) from account) where id = 1");
        rival(
                        "set transaction isolation level serializable",
                        "update account set balance = (select min(balance) from account) where id = 2")
                .run();
    }

    @AutoConfigureTransientRetry
    @ImportAutoConfiguration(TransactionAutoConfiguration.class)
    @Import({VirtualTime.class, RetryRecorder.class, Work.class})
    static class Retry {}

    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        JdbcTemplateAutoConfiguration.class,
        JdbcClientAutoConfiguration.class
    })
    static class Jdbc {}
}
