package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.StoredCall.State.DEAD;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Two applications, or two releases of one, on the same table. */
@ParameterizedClass
@ValueSource(strings = {"postgres", "mysql"})
@ExtendWith(OutputCaptureExtension.class)
class SharedTableIT {

    private static final String NO_BREAKER = "transient-retry.policies.mail.breaker.enabled=false";

    @org.junit.jupiter.params.Parameter
    String kind;

    private final Remote ours = new Remote();
    private final Remote theirs = new Remote();
    private ApplicationContextRunner app;

    @BeforeEach
    void makeApplication() {
        app = Apps.on(Apps.propertiesOf(kind)).withPropertyValues(PARKED, NO_BREAKER);
    }

    private static void storeAndLeaveDue(ApplicationContextRunner node, int count) {
        node.run(context -> {
            IntStream.range(0, count).forEach(i -> context.getBean(Mailer.class).send("call " + i));
            context.stop();
            context.getBean(StoredCalls.class).replayAll(STORED, "mail");
        });
    }

    /** One call of the node's own comes due after all that it should leave alone. */
    private void finishOneOfOurs(ApplicationContext context) {
        context.getBean(Mailer.class).send("ours");
        ours.recover();
        context.getBean(StoredCalls.class).replay(STORED, ours.attempts.get(0).key());
        eventually().until(() -> ours.received.contains("ours"));
    }

    @Test
    void aNodeLeavesCallsThatItDoesNotKnowAndGetsOnWithItsOwn(CapturedOutput log) {
        ApplicationContextRunner newer = app.withBean("newMailer", Mailer.class, theirs);
        storeAndLeaveDue(newer, 200);

        app.withBean("mailer", Mailer.class, ours).run(context -> {
            finishOneOfOurs(context);
            assertThat(calls(context, DEAD)).isEmpty();
            assertThat(context.getBean(JdbcTemplate.class)
                            .queryForObject(
                                    "select count(*) from transient_retry_calls where version > 2", Integer.class))
                    .as("calls that were fetched")
                    .isLessThan(100);
        });
        theirs.recover();
        newer.run(Apps::drain);

        assertThat(theirs.received).hasSize(200);
        assertThat(log).contains("A stored call is left to other nodes: there is no bean newMailer");
    }

    @Test
    void aCallThatNobodyTakesBecomesADeadLetterInTheEnd() {
        storeAndLeaveDue(
                app.withBean("newMailer", Mailer.class, theirs).withPropertyValues("spring.application.name=gone"), 20);

        app.withBean("mailer", Mailer.class, ours)
                .withPropertyValues(
                        "transient-retry.store.unclaimed-time=1s", "transient-retry.store.count-interval=50ms")
                .run(context -> {
                    eventually().until(() -> calls(context, DEAD).size() == 20);
                    assertThat(calls(context, DEAD))
                            .extracting(StoredCall::reason)
                            .containsOnly("unresolved");
                });
    }

    @Test
    void anApplicationNeitherRunsNorCountsNorDeletesAnothersCallsOfTheSameMethod() {
        ApplicationContextRunner other = app.withBean("mailer", Mailer.class, theirs)
                .withPropertyValues("spring.application.name=it's theirs\\");
        storeAndLeaveDue(other, 5);

        app.withBean("mailer", Mailer.class, ours)
                .withPropertyValues(
                        "spring.application.name=ours", "transient-retry.policies.mail.durable.max-stored=1")
                .run(context -> {
                    finishOneOfOurs(context);
                    context.getBean(StoredCalls.class).deleteAll(STORED, "mail");
                });
        theirs.recover();
        other.run(Apps::drain);

        assertThat(ours.received).containsExactly("ours");
        assertThat(theirs.received).hasSize(5);
    }

    @Test
    void theCallsOfARenamedApplicationAreFinishedOnceTheyAreUnclaimed() {
        app = app.withBean("mailer", Mailer.class, ours);
        storeAndLeaveDue(app.withPropertyValues("spring.application.name=before"), 3);
        ours.recover();

        app.withPropertyValues(
                        "spring.application.name=after",
                        "transient-retry.store.unclaimed-time=0s",
                        "transient-retry.store.count-interval=50ms")
                .run(context -> eventually()
                        .untilAsserted(() -> assertThat(ours.received).hasSize(3)));
    }

    @Test
    void timesAndPagesAreRightWhateverTheServersTimeZone() {
        app.withBean(Mailer.class, ours).run(context -> {
            Instant before = Instant.now().minusSeconds(1);
            Stream.of("1", "2", "3").forEach(context.getBean(Mailer.class)::send);
            StoredCalls stored = context.getBean(StoredCalls.class);
            StoredCalls.Page first = stored.list(STORED, "mail", null, 2);

            assertThat(stored.list(STORED, "mail", first.next(), 2).calls())
                    .singleElement()
                    .satisfies(call -> {
                        assertThat(call.storedAt()).isBetween(before, Instant.now());
                        assertThat(call.dueAt())
                                .isBetween(
                                        before.plusSeconds(3600), Instant.now().plusSeconds(3600));
                    });
            assertThat(stored.list(STORED, "MAIL", null, 2).calls()).isEmpty();
        });
    }
}
