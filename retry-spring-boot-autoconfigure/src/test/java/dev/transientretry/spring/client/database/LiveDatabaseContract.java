package dev.transientretry.spring.client.database;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.transientretry.Attempt;
import dev.transientretry.Fault;
import dev.transientretry.Outcome;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.testing.PostgresServer;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Faults that a real database and a real pool produce. */
abstract class LiveDatabaseContract extends DatabaseFixture {

    static final int POOL = 4;

    Work work;
    JdbcTemplate jdbc;
    private String url;

    abstract String shortLockTimeout();

    abstract void stopServer();

    abstract void startServer();

    void startApplication(String url) {
        this.url = url;
        start(
                url,
                List.of(Jdbc.class, Bank.class),
                "spring.datasource.url=" + url,
                "spring.datasource.hikari.maximum-pool-size=" + POOL,
                "spring.datasource.hikari.connection-timeout=500",
                "transient-retry.defaults.max-attempts=40",
                "transient-retry.defaults.backoff.type=constant",
                "transient-retry.policies.ledger.max-attempts=100000",
                "transient-retry.policies.ledger.budget.enabled=false");
        work = context.getBean(Work.class);
        jdbc = context.getBean(JdbcTemplate.class);
    }

    @Test
    void victimOfDeadlockIsRetried() {
        CountDownLatch bothHoldOneRow = new CountDownLatch(2);
        inParallel(
                2,
                thread -> work.retriedTransaction(() -> {
                    jdbc.update("update account set balance = balance + 1 where id = ?", 1 + thread);
                    bothHoldOneRow.countDown();
                    bothHoldOneRow.await();
                    jdbc.update("update account set balance = balance + 1 where id = ?", 2 - thread);
                }));
        assertThat(recorder.outcomes("default")).contains(Outcome.SUCCESS_AFTER_RETRY);
        assertThat(faults()).contains(DatabaseFaults.ROLLED_BACK);
        assertThat(balances()).containsExactly(102, 102);
    }

    @Test
    void lockTimeoutIsRetried() throws Exception {
        Runnable release = rival("update account set balance = 7 where id = 1");
        work.retriedTransaction(() -> {
            if (attempts.incrementAndGet() == 2) {
                release.run();
            }
            jdbc.execute(shortLockTimeout());
            jdbc.update("update account set balance = balance + 1 where id = 1");
        });
        assertThat(faults()).contains(DatabaseFaults.ROLLED_BACK);
        assertThat(balances()).containsExactly(8, 100);
    }

    @Test
    void exhaustedPoolIsRetried() throws Exception {
        List<Connection> held = new ArrayList<>();
        await().ignoreExceptions()
                .pollInterval(ofMillis(1))
                .until(() -> held.add(context.getBean(DataSource.class).getConnection()) && held.size() == POOL);
        work.retried(() -> {
            if (attempts.incrementAndGet() == 2) {
                held.forEach(JdbcUtils::closeConnection);
            }
            jdbc.update("insert into entry values (1, 0)");
        });
        assertThat(faults()).contains(DatabaseFaults.NOT_CONNECTED);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void transactionOutlivesServerRestart() {
        work.retried(() -> {
            if (attempts.incrementAndGet() == 3) {
                startServer();
            }
            work.transaction(() -> {
                jdbc.update("insert into entry values (1, 0)");
                if (attempts.get() == 1) {
                    stopServer();
                }
                jdbc.update("insert into entry values (2, 0)");
            });
        });
        assertThat(attempts).hasValueGreaterThan(2);
        assertThat(entries()).containsExactly(1, 2);
        // The pool's other connections died too, and must not fail a later test.
        evictConnections();
        work.retried(() -> jdbc.queryForList("select 1"));
    }

    @Test
    void uniqueViolationGetsOneAttempt() {
        assertThatThrownBy(() -> work.retriedTransaction(() -> jdbc.update("insert into account values (1, 0)")))
                .isInstanceOf(DuplicateKeyException.class);
        assertEnded(Outcome.PERMANENT, 1);
        assertThat(faults()).contains(DatabaseFaults.PERMANENT);
    }

    @Test
    void badPasswordGetsOneAttempt() {
        JdbcTemplate stranger = new JdbcTemplate(new DriverManagerDataSource(url, PostgresServer.USER, "wrong"));
        assertThatThrownBy(() -> work.retried(() -> stranger.execute("select 1")))
                .isInstanceOf(CannotGetJdbcConnectionException.class);
        assertEnded(Outcome.PERMANENT, 1);
    }

    @Test
    void concurrentSerializableTransfersAreNeitherLostNorDoubled() {
        Bank bank = context.getBean(Bank.class);
        inParallel(POOL, thread -> {
            for (int i = 0; i < 25; i++) {
                bank.transfer(thread * 25 + i, thread == 0 ? 2 : 1, thread == 0 ? 1 : 2);
            }
        });
        assertThat(entries()).isEqualTo(IntStream.range(0, 100).boxed().toList());
        assertThat(balances()).containsExactly(50, 150);
        assertThat(recorder.outcomes("ledger")).contains(Outcome.SUCCESS_AFTER_RETRY);
    }

    void evictConnections() {
        context.getBean(HikariDataSource.class).getHikariPoolMXBean().softEvictConnections();
    }

    private List<Fault> faults() {
        return recorder.attempts("default").stream().map(Attempt::fault).toList();
    }

    private static void inParallel(int threads, ThrowingConsumer<Integer> task) {
        CompletableFuture.allOf(IntStream.range(0, threads)
                        .mapToObj(thread -> CompletableFuture.runAsync(
                                () -> Assertions.assertDoesNotThrow(() -> task.accept(thread)),
                                job -> new Thread(job).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    static class Bank {
        private final JdbcTemplate jdbc;

        Bank(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @TransientRetry("ledger")
        @Transactional(isolation = Isolation.SERIALIZABLE)
        public void transfer(int id, int from, int to) {
            jdbc.update("insert into entry values (?, 0)", id);
            setBalance(from, balance(from) - 1);
            setBalance(to, balance(to) + 1);
        }

        private int balance(int account) {
            return jdbc.queryForObject("select balance from account where id = ?", Integer.class, account);
        }

        private void setBalance(int account, int balance) {
            jdbc.update("update account set balance = ? where id = ?", balance, account);
        }
    }
}
