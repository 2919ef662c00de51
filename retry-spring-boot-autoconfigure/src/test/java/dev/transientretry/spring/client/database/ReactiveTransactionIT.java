package dev.transientretry.spring.client.database;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Outcome;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.PostgresServer;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** R2DBC on PostgreSQL, with a hand-declared pool and transaction manager. */
class ReactiveTransactionIT extends DatabaseFixture {

    private CuttingProxy proxy;
    private ReactiveWork work;
    private DatabaseClient client;
    private TransactionalOperator operator;
    private String address;

    @BeforeAll
    void startApplication() throws IOException {
        PostgresServer server = PostgresServer.shared();
        String database = server.newDatabase();
        proxy = new CuttingProxy(server.port());
        address = "127.0.0.1:" + proxy.port() + "/" + database;
        start(
                server.jdbcUrl(database),
                List.of(R2dbc.class, ReactiveWork.class),
                "transient-retry.policies.timed.attempt-timeout=2s",
                "url=r2dbc:pool:postgresql://" + PostgresServer.USER + ":" + PostgresServer.PASSWORD + "@" + address
                        + "?initialSize=0");
        work = context.getBean(ReactiveWork.class);
        client = context.getBean(DatabaseClient.class);
        operator = context.getBean(TransactionalOperator.class);
    }

    @AfterAll
    void stopProxy() throws IOException {
        if (proxy != null) {
            proxy.close();
        }
    }

    @Test
    void eachAttemptHasItsOwnTransaction() {
        work.retriedTransaction(Mono.defer(() -> insert(attempts.get())).then(once(DatabaseFixture::networkFails)))
                .block();
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void failureAfterCommitOnAnotherThreadIsNotRetried() {
        Mono<Void> body = Mono.delay(ofMillis(1))
                .then(operator.transactional(insert(1)))
                .then(once(DatabaseFixture::networkFails));
        assertThatThrownBy(work.retried(body)::block).isInstanceOf(UncheckedIOException.class);
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void failureAfterReadOnlyTransactionIsRetried() {
        work.retried(work.readOnly(run("select 1")).then(once(DatabaseFixture::networkFails)))
                .block();
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aTransactionThatOnlyReadIsNoEvidence() {
        work.retried(operator.transactional(run("select 1")).then(once(DatabaseFixture::networkFails)))
                .block();

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void serializationFailureAtCommitIsRetried() {
        String serializable = "set transaction isolation level serializable";
        String update = "update account set balance = (select min(balance) from account) where id = ";
        work.retriedTransaction(run(serializable)
                        .then(run(update + 1))
                        .then(once(() -> rival(serializable, update + 2).run())))
                .block();
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void lostCommitIsNotRepeated() {
        assertThatThrownBy(work.retriedTransaction(insert(1).then(once(proxy::loseNextReply)))::block);
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void connectionLostBeforeCommitIsRetried() {
        work.retriedTransaction(insert(1).then(once(proxy::loseNextReply)).then(insert(2)))
                .block();
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(1, 2);
    }

    @Test
    void connectionLostUnderPlainSelectIsRetried() {
        work.retried(run("select 1").then(once(proxy::loseNextReply)).then(run("select 2")))
                .block();
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void lostAutoCommitWriteIsNotRepeated() {
        assertThatThrownBy(
                work.retried(run("select 1").then(once(proxy::loseNextReply)).then(insert(1)))::block);
        assertEnded(Outcome.UNSAFE, 1);
    }

    @Test
    void autoCommitWriteIsNotRepeatedAfterLaterFailure() {
        assertThatThrownBy(work.retried(insert(1).then(once(DatabaseFixture::networkFails)))::block);
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void autoCommitWriteThatDatabaseUndidIsRetried() {
        Mono<Integer> copy = client.sql(
                        "insert into entry select id, 0 from account where id = :id for update nowait returning id")
                .bind("id", 2)
                .mapValue(Integer.class)
                .one();
        work.retried(secondTime(rival("select * from account for update"))
                        .then(copy)
                        .doOnNext(id -> assertThat(id).isEqualTo(2))
                        .then())
                .block();
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(2);
    }

    @Test
    void writeInCallersTransactionIsRepeatedOnlyByItsOwner() {
        work.retriedTransaction(work.retried(insert(1).then(once(DatabaseFixture::networkFails))))
                .block();
        assertThat(recorder.outcomes("default"))
                .containsExactly(Outcome.UNSAFE, Outcome.SUCCESS, Outcome.SUCCESS_AFTER_RETRY);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void transactionThatIsCutBeforeItsCommitIsRetried() {
        work.timedTransaction(
                        insert(1).then(Mono.defer(() -> attempts.incrementAndGet() == 1 ? Mono.never() : Mono.empty())))
                .block();
        assertThat(recorder.outcomes("timed")).containsExactly(Outcome.SUCCESS_AFTER_RETRY);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void ownerRetriesTheWholeTransaction() {
        Mono<Void> release = secondTime(rival("lock table account"));
        work.retriedTransaction(insert(1).then(release).then(work.retried(run("lock table account nowait"))))
                .block();
        assertThat(recorder.outcomes("default"))
                .containsExactly(Outcome.TRANSACTION, Outcome.SUCCESS, Outcome.SUCCESS_AFTER_RETRY);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void failureThatLeavesCallersTransactionRollbackOnlyIsPassedUp() {
        assertThatThrownBy(operator.transactional(work.retriedTransaction(once(DatabaseFixture::networkFails)))::block)
                .isInstanceOf(UncheckedIOException.class);
        assertEnded(Outcome.TRANSACTION, 1);
    }

    @Test
    void otherFailureInsideCallersTransactionIsRetried() {
        operator.transactional(insert(1).then(work.retried(once(DatabaseFixture::networkFails))))
                .block();
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void uniqueViolationGetsOneAttempt() {
        assertThatThrownBy(work.retriedTransaction(run("insert into account values (1, 0)"))::block)
                .isInstanceOf(DuplicateKeyException.class);
        assertEnded(Outcome.PERMANENT, 1);
    }

    @Test
    void badPasswordGetsOneAttempt() {
        assertThatThrownBy(work.retried(insertAt(PostgresServer.USER + ":wrong@" + address))::block);
        assertEnded(Outcome.PERMANENT, 1);
    }

    @Test
    void refusedConnectionIsRetriedEvenForWrite() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            assertThatThrownBy(
                    work.retried(insertAt("user:password@127.0.0.1:" + notListening.getLocalPort() + "/db"))::block);
        }
        assertEnded(Outcome.EXHAUSTED, 4);
    }

    private static Mono<Void> insertAt(String location) {
        return DatabaseClient.create(ConnectionFactories.get("r2dbc:postgresql://" + location))
                .sql("insert into entry values (1, 0)")
                .then();
    }

    private Mono<Void> insert(int id) {
        return run("insert into entry values (" + id + ", 0)");
    }

    private Mono<Void> run(String sql) {
        return client.sql(sql).then();
    }

    private Mono<Void> once(Runnable fault) {
        return blocking(() -> firstTime(fault));
    }

    private Mono<Void> secondTime(Runnable step) {
        return blocking(() -> {
            if (attempts.incrementAndGet() == 2) {
                step.run();
            }
        });
    }

    private static Mono<Void> blocking(Runnable step) {
        return Mono.<Void>fromRunnable(step).subscribeOn(Schedulers.boundedElastic());
    }

    static class ReactiveWork {
        @TransientRetry
        public Mono<Void> retried(Mono<Void> body) {
            return body;
        }

        @TransientRetry
        @Transactional
        public Mono<Void> retriedTransaction(Mono<Void> body) {
            return body;
        }

        @TransientRetry("timed")
        @Transactional
        public Mono<Void> timedTransaction(Mono<Void> body) {
            return body;
        }

        @Transactional(readOnly = true)
        public Mono<Void> readOnly(Mono<Void> body) {
            return body;
        }
    }

    static class R2dbc {
        @Bean
        ConnectionFactory connectionFactory(@Value("${url}") String url) {
            return ConnectionFactories.get(url);
        }

        @Bean
        DatabaseClient databaseClient(ConnectionFactory connections) {
            return DatabaseClient.create(connections);
        }

        @Bean
        R2dbcTransactionManager transactionManager(ConnectionFactory connections) {
            return new R2dbcTransactionManager(connections);
        }
    }
}
