package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.gauge;
import static dev.transientretry.spring.durable.Apps.onH2;
import static dev.transientretry.spring.durable.StoredCall.State.DEAD;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Fault;
import dev.transientretry.FaultClassifier;
import dev.transientretry.Retrier;
import dev.transientretry.Steps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.TransientRetry;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;

class ReplayTest {

    private final Remote remote = new Remote();
    private ApplicationContextRunner app;

    @BeforeEach
    void makeApplication(@TempDir Path folder) {
        app = onH2(folder)
                .withBean(Mailer.class, remote)
                .withBean(
                        FaultClassifier.class,
                        () -> failure -> failure instanceof Busy busy
                                ? Fault.notExecuted().withRetryAfter(ofSeconds(busy.retryAfter))
                                : null);
    }

    @Test
    void aCallThatGivesUpReturnsAndIsFinishedLaterWithItsKeyAndAContinuingNumber() {
        app.run(context -> {
            context.getBean(Mailer.class).send("hello");
            eventually().until(() -> remote.attempts.size() >= 4);
            assertThat(gauge(context, "stored")).isOne();
            remote.recover();
            eventually().until(() -> gauge(context, "stored") == 0);

            assertThat(remote.received).containsExactly("hello");
            assertThat(remote.attempts)
                    .extracting(Remote.Seen::attempt)
                    .containsExactlyElementsOf(IntStream.rangeClosed(1, remote.attempts.size())
                            .boxed()
                            .toList());
            assertThat(remote.attempts)
                    .extracting(Remote.Seen::key)
                    .containsOnly(remote.attempts.get(0).key());
            assertThat(context.getBean(StoredCalls.class).counts()).isEmpty();
        });
    }

    static class Stepper {
        @TransientRetry("mail")
        public void send() {
            Steps.once("mail", () -> {});
        }
    }

    @Test
    void aStepIsRefusedSinceAReplayWouldNotKnowOfIt() {
        app.withBean(Stepper.class).run(context -> {
            assertThatThrownBy(context.getBean(Stepper.class)::send)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("idempotencyKey()");
            assertThat(context.getBean(StoredCalls.class).counts()).isEmpty();
        });
    }

    @Test
    void theMetersCountEveryAttemptAndTheCallOnce() {
        app.withPropertyValues(PARKED).run(context -> {
            context.getBean(Mailer.class).send("hello");
            remote.recover();
            drain(context);

            MeterRegistry meters = context.getBean(MeterRegistry.class);
            assertThat(samples(meters, "calls", "outcome")).containsExactly("stored");
            assertThat(samples(meters, "attempts", "attempt")).containsExactlyInAnyOrder("1", "2", "3");
            assertThat(samples(meters, "attempts", "outcome"))
                    .containsExactlyInAnyOrder("transient", "transient", "success");
        });
    }

    @Test
    void aCallThatSucceedsOrFailsForGoodInMemoryIsNotStored() {
        app.run(context -> {
            remote.recover();
            context.getBean(Mailer.class).send("fine");
            RuntimeException refusal = new IllegalArgumentException();
            remote.failWith(refusal);

            assertThatThrownBy(() -> context.getBean(Mailer.class).send("bad")).isSameAs(refusal);
            assertThat(context.getBean(StoredCalls.class).counts()).isEmpty();
        });
    }

    @Test
    void aRestartedApplicationReplaysTheRightOverloadWithTheArgumentsAsTheyFirstWere() {
        app.withPropertyValues(PARKED).run(context -> {
            context.getBean(Mailer.class).send(new ArrayList<>(List.of("one")));
            context.getBean(Mailer.class).send("two");
        });
        remote.recover();
        app.run(context -> {
            assertThat(gauge(context, "stored")).isEqualTo(2);
            drain(context);
        });

        assertThat(remote.received).containsExactlyInAnyOrder(List.of("one"), "two");
    }

    @Test
    void theSchedulesLimitCountsOnlyReplaysAndAReplayedDeadLetterGetsItAgain() {
        app.withPropertyValues("transient-retry.policies.soon.max-attempts=3").run(context -> {
            context.getBean(Mailer.class).send("hello");
            eventually().until(() -> gauge(context, "dead.letters") == 1);

            StoredCall letter = calls(context, DEAD).get(0);
            assertThat(letter.reason()).isEqualTo("exhausted");
            assertThat(letter.attempts()).isEqualTo(2 + 3).isEqualTo(remote.attempts.size());
            assertThat(letter.lastFailure()).isEqualTo("java.io.UncheckedIOException from java.net.ConnectException");
            assertThat(gauge(context, "stored")).isZero();

            assertThat(context.getBean(StoredCalls.class).replay(DEAD, letter.id()))
                    .isTrue();
            eventually().until(() -> calls(context, DEAD).size() == 1);
            assertThat(remote.attempts).hasSize(2 + 3 + 3).last().isEqualTo(new Remote.Seen("hello", 8, letter.id()));
        });
    }

    @Test
    void eachWaitIsTheNextOfTheSchedulesSeries() {
        app.withPropertyValues(
                        PARKED,
                        "transient-retry.policies.later.backoff.type=linear",
                        "transient-retry.policies.later.backoff.max-delay=1d")
                .run(context -> {
                    context.getBean(Mailer.class).send("hello");
                    for (int hours = 1; hours <= 3; hours++) {
                        int attempts = hours + 1;
                        eventually().until(() -> calls(context, STORED).get(0).attempts() == attempts);
                        assertDueIn(context, Duration.ofHours(hours));
                        context.getBean(StoredCalls.class).replayAll(STORED, "mail");
                    }
                });
    }

    @Test
    void retryAfterSetsTheFirstDueTimeAndTheLaterOnes() {
        app.withPropertyValues("transient-retry.policies.mail.durable.schedule=agent")
                .run(context -> {
                    remote.failWith(new Busy(600));
                    context.getBean(Mailer.class).send("hello");
                    assertDueIn(context, ofMinutes(10));

                    remote.failWith(new Busy(1800));
                    context.getBean(StoredCalls.class).replayAll(STORED, "mail");
                    eventually().until(() -> calls(context, STORED).get(0).attempts() == 2);
                    assertDueIn(context, ofMinutes(30));
                });
    }

    @Test
    void aRetryAfterBeyondTheSchedulesLimitMakesADeadLetterAtOnce() {
        app.run(context -> {
            remote.failWith(new Busy(86_400));
            context.getBean(Mailer.class).send("hello");

            assertThat(calls(context, DEAD)).extracting(StoredCall::reason).containsExactly("timeout");
            assertThat(gauge(context, "dead.letters")).isOne();
        });
    }

    @Test
    void theSchedulesTimeoutRunsFromWhenTheCallWasStored() {
        app.withPropertyValues("transient-retry.policies.soon.timeout=300ms").run(context -> {
            context.getBean(Mailer.class).send("hello");

            eventually()
                    .untilAsserted(() -> assertThat(calls(context, DEAD))
                            .extracting(StoredCall::reason)
                            .containsExactly("timeout"));
        });
    }

    @Test
    void aPermanentFailureOrAnErrorMakesADeadLetterAndBlocksNoOtherCall() {
        app.withPropertyValues(PARKED, "transient-retry.store.threads=1").run(context -> {
            Stream.of("refused", "error", "interrupt", "fine").forEach(context.getBean(Mailer.class)::send);
            remote.behave(what -> {
                switch (what.toString()) {
                    case "refused" -> throw new IllegalArgumentException();
                    case "error" -> throw new StackOverflowError();
                    case "interrupt" -> Thread.currentThread().interrupt();
                    default -> {}
                }
            });
            drain(context);

            assertThat(remote.received).containsExactlyInAnyOrder("interrupt", "fine");
            assertThat(calls(context, DEAD)).extracting(StoredCall::reason).containsExactly("permanent", "permanent");
        });
    }

    @Test
    void neitherAnEmptyBudgetNorAnInnerRetryThatGaveUpMakesADeadLetter() {
        app.withPropertyValues(
                        "transient-retry.defaults.budget.reserve=1",
                        "transient-retry.defaults.budget.min-per-second=0",
                        "transient-retry.policies.soon.max-attempts=1000",
                        "transient-retry.policies.inner.max-attempts=2",
                        "transient-retry.policies.inner.backoff.delay=0")
                .run(context -> {
                    Retrier inner = context.getBean(Retriers.class).get("inner");
                    remote.behave(what -> inner.run(() -> {
                        throw Remote.outage();
                    }));
                    context.getBean(Mailer.class).send("hello");
                    eventually().until(() -> remote.attempts.size() >= 6);

                    assertThat(calls(context, DEAD)).isEmpty();
                });
    }

    @Test
    void theMethodsHardTimeoutStillCutsAReplayThatHangs() {
        app.withPropertyValues(PARKED, "transient-retry.policies.mail.hard-timeout=500ms")
                .run(context -> {
                    context.getBean(Mailer.class).send("hello");
                    remote.behave(what -> ShutdownTest.hang(new CountDownLatch(1)));
                    context.getBean(StoredCalls.class).replayAll(STORED, "mail");

                    eventually()
                            .untilAsserted(() -> assertThat(
                                            calls(context, STORED).get(0).lastFailure())
                                    .endsWith("AttemptTimeoutException"));
                });
    }

    @Test
    void aReloadChangesThePaceOfCallsThatAreAlreadyStored() {
        app.withPropertyValues(PARKED).run(context -> {
            context.getBean(Mailer.class).send("hello");
            TestPropertyValues.of("transient-retry.policies.later.max-attempts=1")
                    .applyTo(context);
            context.getBean(Retriers.class).reload();
            drain(context);

            assertThat(calls(context, DEAD)).extracting(StoredCall::reason).containsExactly("exhausted");
        });
    }

    @Test
    void aReloadCanBringTheFirstDurablePolicyAndCallsOutliveItsEnd() {
        app.withPropertyValues(PARKED, "transient-retry.policies.mail.durable.enabled=false")
                .run(context -> {
                    Mailer mailer = context.getBean(Mailer.class);
                    assertThatThrownBy(() -> mailer.send("before")).isInstanceOf(UncheckedIOException.class);
                    TestPropertyValues.of("transient-retry.policies.mail.durable.enabled=true")
                            .applyTo(context);
                    context.getBean(Retriers.class).reload();
                    mailer.send("during");
                    TestPropertyValues.of("transient-retry.policies.mail.durable.enabled=false")
                            .applyTo(context);
                    context.getBean(Retriers.class).reload();
                    assertThatThrownBy(() -> mailer.send("after")).isInstanceOf(UncheckedIOException.class);
                    remote.recover();
                    drain(context);

                    assertThat(remote.received).containsExactly("during");
                });
    }

    private static final class Busy extends RuntimeException {

        private static final long serialVersionUID = 1;

        final int retryAfter;

        Busy(int retryAfter) {
            this.retryAfter = retryAfter;
        }
    }

    private static void assertDueIn(ApplicationContext context, Duration wait) {
        assertThat(calls(context, STORED).get(0).dueAt())
                .isBetween(
                        Instant.now().plus(wait).minusSeconds(60), Instant.now().plus(wait));
    }

    private static List<String> samples(MeterRegistry meters, String name, String tag) {
        return meters.get("transient.retry." + name).timers().stream()
                .flatMap(timer ->
                        Collections.nCopies((int) timer.count(), timer.getId().getTag(tag)).stream())
                .toList();
    }
}
