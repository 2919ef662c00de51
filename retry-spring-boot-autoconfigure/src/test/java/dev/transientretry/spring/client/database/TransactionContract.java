package dev.transientretry.spring.client.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.transientretry.Outcome;
import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.PostgresServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds under every blocking transaction manager, on PostgreSQL behind a proxy that cuts connections. */
abstract class TransactionContract extends DatabaseFixture {

    private static final String UNTESTED_FOR_MILLIS = "com.zaxxer.hikari.aliveBypassWindowMs";

    CuttingProxy proxy;
    Work work;
    JdbcTemplate jdbc;
    TransactionTemplate template;

    abstract List<Class<?>> sources();

    /** Sends an insert to the database, in the thread's transaction. */
    void insert(int id) {
        jdbc.update("insert into entry values (?, 0)", id);
    }

    void read() {
        jdbc.queryForList("select * from entry");
    }

    @BeforeAll
    void startApplication() throws IOException {
        PostgresServer server = PostgresServer.shared();
        String database = server.newDatabase();
        proxy = new CuttingProxy(server.port());
        // Or else, on a slow machine, the pool's test of an idle connection would take the cut.
        System.setProperty(UNTESTED_FOR_MILLIS, "600000");
        start(
                server.jdbcUrl(database),
                sources(),
                "spring.datasource.url=jdbc:postgresql://127.0.0.1:" + proxy.port() + "/" + database,
                // Connections are made on demand only, so the proxy never cuts one that the pool makes for later.
                "spring.datasource.hikari.minimum-idle=0");
        work = context.getBean(Work.class);
        jdbc = context.getBean(JdbcTemplate.class);
        read();
        System.clearProperty(UNTESTED_FOR_MILLIS);
        template = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    @AfterAll
    void stopProxy() throws IOException {
        if (proxy != null) {
            proxy.close();
        }
    }

    @AfterEach
    void noConnectionIsLeftInUse() {
        assertThat(context.getBean(HikariDataSource.class).getHikariPoolMXBean().getActiveConnections())
                .isZero();
    }

    @Test
    void eachAttemptHasItsOwnTransaction() throws Exception {
        Set<Long> transactions = new HashSet<>();
        work.retriedTransaction(() -> {
            transactions.add(jdbc.queryForObject("select txid_current()", Long.class));
            insert(attempts.get());
            firstTime(DatabaseFixture::networkFails);
        });
        assertThat(transactions).hasSize(2);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void serializationFailureAtCommitIsRetried() throws Exception {
        AtomicInteger reachedCommit = new AtomicInteger();
        work.retriedTransaction(() -> {
            firstTime(() -> skew(jdbc::execute));
            reachedCommit.incrementAndGet();
        });
        assertThat(reachedCommit).hasValue(2);
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void lostCommitIsNotRepeated(boolean arrived) {
        assertThatThrownBy(() -> work.retriedTransaction(() -> {
            insert(1);
            firstTime(arrived ? proxy::loseNextReply : proxy::loseNextRequest);
        }));
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).hasSize(arrived ? 1 : 0);
    }

    @Test
    void lostCommitIsEvidenceEvenIfItsFailureIsCaught() {
        assertThatThrownBy(() -> work.retried(() -> {
            assertThatThrownBy(() -> work.transaction(() -> {
                insert(1);
                proxy.loseNextReply();
            }));
            networkFails();
        }));
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void lostCommitOfIdempotentMethodIsRetried() {
        work.idempotentTransaction(() -> {
            jdbc.update("update account set balance = 5 where id = 1");
            firstTime(proxy::loseNextReply);
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(balances()).containsExactly(5, 100);
    }

    @Test
    void connectionLostBeforeCommitIsRetried() throws Exception {
        work.retriedTransaction(() -> {
            insert(1);
            firstTime(proxy::loseNextReply);
            insert(2);
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(1, 2);
    }

    @Test
    void lostCommitOfReadOnlyTransactionIsRetried() {
        work.retriedReadOnly(() -> {
            read();
            firstTime(proxy::loseNextReply);
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void connectionLostUnderPlainSelectIsRetried() {
        work.retried(() -> {
            read();
            firstTime(proxy::loseNextReply);
            read();
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void failureAfterCommitIsNotRetried() {
        assertThatThrownBy(() -> work.retried(() -> {
            work.transaction(() -> insert(1));
            networkFails();
        }));
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void failureInAfterCommitCallbackIsNotRetried() {
        assertThatThrownBy(() -> work.retriedTransaction(() -> {
                    insert(1);
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void afterCommit() {
                            throw new CannotAcquireLockException("in a callback");
                        }
                    });
                }))
                .isInstanceOf(CannotAcquireLockException.class);
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void checkedExceptionThatSpringCommitsOnIsNotRetried() {
        assertThatThrownBy(() -> work.retriedTransaction(() -> {
                    insert(1);
                    throw new ConnectException();
                }))
                .isInstanceOf(ConnectException.class);
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void failureAfterReadOnlyTransactionIsRetried() {
        work.retried(() -> {
            work.retriedReadOnly(this::read);
            firstTime(DatabaseFixture::networkFails);
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void ownerRetriesTheWholeTransaction() throws Exception {
        Runnable release = rival("lock table account");
        work.retriedTransaction(() -> {
            insert(1);
            if (attempts.incrementAndGet() == 2) {
                release.run();
            }
            work.retried(() -> jdbc.execute("lock table account nowait"));
            insert(2);
        });
        assertThat(recorder.outcomes("default"))
                .containsExactly(Outcome.TRANSACTION, Outcome.SUCCESS, Outcome.SUCCESS_AFTER_RETRY);
        assertThat(entries()).containsExactly(1, 2);
    }

    @Test
    void failureThatLeavesCallersTransactionRollbackOnlyIsPassedUp() {
        assertThatThrownBy(() -> template.executeWithoutResult(
                        status -> assertThatThrownBy(() -> work.retriedTransaction(DatabaseFixture::networkFails))
                                .isInstanceOf(UncheckedIOException.class)))
                .isInstanceOf(UnexpectedRollbackException.class);
        assertEnded(Outcome.TRANSACTION, 1);
    }

    @Test
    void transactionThatItsOwnerMarkedRollbackOnlyEndsTheCall() {
        template.executeWithoutResult(status -> {
            status.setRollbackOnly();
            assertThatThrownBy(() -> work.retried(DatabaseFixture::networkFails));
        });
        assertEnded(Outcome.TRANSACTION, 1);
    }

    @Test
    void otherFailureInsideCallersTransactionIsRetried() {
        work.transaction(() -> {
            insert(1);
            work.retried(() -> firstTime(DatabaseFixture::networkFails));
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void writeInCallersTransactionIsRepeatedOnlyByItsOwner() throws Exception {
        work.retriedTransaction(() -> work.retried(() -> {
            insert(1);
            firstTime(DatabaseFixture::networkFails);
        }));
        assertThat(recorder.outcomes("default"))
                .containsExactly(Outcome.UNSAFE, Outcome.SUCCESS, Outcome.SUCCESS_AFTER_RETRY);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void methodWithNewTransactionIsRetriedInsideCallersTransaction() {
        work.transaction(() -> {
            insert(1);
            work.retriedNewTransaction(() -> firstTime(() -> skew(jdbc::execute)));
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void futureThatFailsInCallersTransactionIsPassedUp() {
        Runnable release = rival("lock table account");
        assertThatThrownBy(() -> work.transaction(() -> work.retriedFuture(() -> CompletableFuture.runAsync(
                                () -> jdbc.execute("lock table account nowait"), Runnable::run))
                        .join()))
                .hasCauseInstanceOf(DataAccessException.class);
        release.run();
        assertEnded(Outcome.TRANSACTION, 1);
    }

    @Test
    void futureThatFailsOnAnotherThreadStillKnowsOfCallersTransaction() {
        CompletableFuture<Void> source = new CompletableFuture<>();
        work.transaction(() -> {
            CompletableFuture<Void> answer = work.retriedFuture(() -> source);
            new Thread(() -> source.completeExceptionally(new CannotAcquireLockException("busy"))).start();
            assertThatThrownBy(answer::join).hasCauseInstanceOf(CannotAcquireLockException.class);
        });
        assertEnded(Outcome.TRANSACTION, 1);
    }

    @Test
    void futureWithOtherFailureInCallersTransactionIsRetried() {
        work.transaction(() -> work.retriedFuture(
                        () -> CompletableFuture.runAsync(() -> firstTime(DatabaseFixture::networkFails)))
                .join());
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aTransactionThatOnlyReadIsNoEvidence() {
        work.retried(() -> {
            work.transaction(this::read);
            firstTime(DatabaseFixture::networkFails);
        });

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }
}
