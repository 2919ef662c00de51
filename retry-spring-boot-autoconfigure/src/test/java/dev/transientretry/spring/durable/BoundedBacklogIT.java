package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.gauge;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.spring.TransientRetry;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

@ParameterizedClass
@ValueSource(strings = {"h2", "postgres", "mariadb", "mysql"})
@ExtendWith(OutputCaptureExtension.class)
class BoundedBacklogIT {

    private static final String DROP = "transient-retry.policies.mail.durable.when-full=drop-oldest";

    @org.junit.jupiter.params.Parameter
    String database;

    private final Remote remote = new Remote();
    private ApplicationContextRunner app;

    static class Alarms {

        final Remote remote;

        Alarms(Remote remote) {
            this.remote = remote;
        }

        @TransientRetry(value = "alarms", fallback = "spill")
        public void raise(String text) {
            remote.take(text);
        }

        void spill(String text) {
            remote.received.add("spilled " + text);
        }
    }

    @BeforeEach
    void makeApplication(@TempDir Path folder) {
        app = Apps.onA(database, folder)
                .withPropertyValues(
                        PARKED,
                        "transient-retry.policies.mail.durable.max-stored=3",
                        "transient-retry.policies.alarms.extends=mail",
                        "transient-retry.store.count-interval=1h")
                .withBean(Mailer.class, remote)
                .withBean(Alarms.class, remote);
    }

    @Test
    void aFullPolicyRejectsWithTheOriginalFailureOrItsFallbackUntilThereIsRoom(CapturedOutput log) {
        app.run(context -> {
            Mailer mailer = context.getBean(Mailer.class);
            Stream.of("1", "2", "3").forEach(mailer::send);
            assertThatThrownBy(() -> mailer.send("4")).isInstanceOf(UncheckedIOException.class);
            Stream.of("a", "b", "c", "d").forEach(context.getBean(Alarms.class)::raise);
            assertThat(remote.received).containsExactly("spilled d");

            StoredCalls stored = context.getBean(StoredCalls.class);
            stored.delete(STORED, calls(context, STORED).get(0).id());
            mailer.send("5");
            assertThat(stored.counts().values()).containsOnly(new StoredCalls.Counts(3, 0));
        });
        assertThat(log).contains("Mailer.send was not stored", "durable.max-stored");
    }

    @Test
    void theBoundHoldsForConcurrentCallersAndAfterARestart() {
        app.run(context -> {
            Alarms alarms = context.getBean(Alarms.class);
            ExecutorService callers = Executors.newFixedThreadPool(8);
            callers.invokeAll(Collections.nCopies(40, Executors.callable(() -> alarms.raise("a"))));
            callers.shutdown();
        });
        app.run(context -> {
            context.getBean(Alarms.class).raise("b");

            assertThat(calls(context, STORED)).hasSize(3);
            assertThat(remote.received).hasSize(38);
        });
    }

    @Test
    void dropOldestKeepsTheNewestOfItsOwnPolicyAndCountsAndLogsTheRest(CapturedOutput log) {
        app.withPropertyValues(DROP).run(context -> {
            context.getBean(Alarms.class).raise("alarm");
            Stream.of("1", "2", "3", "4", "5").forEach(context.getBean(Mailer.class)::send);
            assertThat(gauge(context, "stored")).isEqualTo(3);
            remote.recover();
            context.getBean(StoredCalls.class).replayAll(STORED, "alarms");
            drain(context);

            assertThat(remote.received).containsExactlyInAnyOrder("alarm", "3", "4", "5");
            assertThat(context.getBean(MeterRegistry.class)
                            .get("transient.retry.dropped")
                            .tag("policy", "mail")
                            .functionCounter()
                            .count())
                    .isEqualTo(2);
        });
        assertThat(log).contains("The oldest stored call of policy mail was dropped", "1 more times");
    }

    @Test
    void concurrentCallersEachDropOneCall() {
        app.withPropertyValues(DROP, "transient-retry.policies.mail.durable.max-stored=20")
                .run(context -> {
                    Mailer mailer = context.getBean(Mailer.class);
                    ExecutorService callers = Executors.newFixedThreadPool(4);
                    for (Future<Object> call :
                            callers.invokeAll(Collections.nCopies(200, Executors.callable(() -> mailer.send("a"))))) {
                        call.get();
                    }
                    callers.shutdown();

                    assertThat(calls(context, STORED)).hasSize(20);
                });
    }

    @Test
    void aCallThatIsRolledBackNeitherDropsAnotherNorKeepsItsPlace() {
        app.withPropertyValues(DROP).run(context -> {
            Mailer mailer = context.getBean(Mailer.class);
            Stream.of("1", "2").forEach(mailer::send);
            context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                Stream.of("undone", "undone too").forEach(mailer::send);
                status.setRollbackOnly();
            });
            mailer.send("3");
            remote.recover();
            drain(context);

            assertThat(remote.received).containsExactlyInAnyOrder("1", "2", "3");
        });
    }

    @Test
    void aPolicyWhoseReplaysAllHangHoldsUpNoOtherPolicy() {
        app.withPropertyValues("transient-retry.policies.mail.durable.max-stored=20")
                .run(context -> {
                    Collections.nCopies(20, "slow").forEach(context.getBean(Mailer.class)::send);
                    Stream.of("fire", "flood").forEach(context.getBean(Alarms.class)::raise);
                    CountDownLatch released = new CountDownLatch(1);
                    remote.behave(what -> ShutdownTest.hang(what.equals("slow") ? released : new CountDownLatch(0)));
                    context.getBean(StoredCalls.class).replayAll(STORED, "mail");
                    context.getBean(StoredCalls.class).replayAll(STORED, "alarms");

                    eventually()
                            .untilAsserted(
                                    () -> assertThat(remote.received).containsExactlyInAnyOrder("fire", "flood"));
                    released.countDown();
                    drain(context);
                    assertThat(remote.received).hasSize(22);
                });
    }

    @Test
    void theGaugesReadNoRowsAndFollowOtherNodesAtEachCount() {
        app.run(context -> {
            StoredFormatIT.insert(context, "from-another-node", StoredFormatIT.fixture());
            assertThat(gauge(context, "stored")).isZero();
        });
        app.withPropertyValues("transient-retry.store.count-interval=20ms").run(context -> {
            assertThat(gauge(context, "stored")).isOne();
            context.getBean(JdbcTemplate.class).update("update transient_retry_calls set dead = true");

            eventually().until(() -> gauge(context, "stored") == 0 && gauge(context, "dead.letters") == 1);
        });
    }

    @Test
    void aHugeCallIsMadeButNotStoredAndTheLogSaysWhy(CapturedOutput log) {
        app.run(context -> {
            String huge = "x".repeat(256 * 1024);
            assertThatThrownBy(() -> context.getBean(Mailer.class).send(huge)).isInstanceOf(UncheckedIOException.class);
            remote.recover();
            context.getBean(Mailer.class).send(huge);

            assertThat(remote.received).hasSize(1);
            assertThat(calls(context, STORED)).isEmpty();
        });
        assertThat(log)
                .contains("more than 262144 bytes", "transient-retry.store.max-payload")
                .doesNotContain("xxxx", "secret-in-message");
    }

    @Test
    void deadLettersCountTowardTheBoundAndAreNeverDropped() {
        app.withPropertyValues(DROP).run(context -> {
            Mailer mailer = context.getBean(Mailer.class);
            Stream.of("1", "2", "3").forEach(mailer::send);
            remote.failWith(new IllegalArgumentException());
            drain(context);
            remote.failWith(Remote.outage());
            eventually().until(() -> Apps.gauge(context, "dead.letters") == 3);

            assertThatThrownBy(() -> mailer.send("4")).isInstanceOf(UncheckedIOException.class);
            context.getBean(StoredCalls.class)
                    .delete(
                            StoredCall.State.DEAD,
                            calls(context, StoredCall.State.DEAD).get(0).id());
            Stream.of("5", "6").forEach(mailer::send);

            assertThat(context.getBean(StoredCalls.class).counts()).containsEntry("mail", new StoredCalls.Counts(1, 2));
        });
    }
}
