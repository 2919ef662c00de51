package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.StoredCall.State.DEAD;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.test.VirtualTime;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;

/** Durable calls and open breakers. The breaker's time is the test's, and the store's is real. */
@ParameterizedClass
@ValueSource(strings = {"postgres", "mariadb"})
class OutageIT {

    @org.junit.jupiter.params.Parameter
    String kind;

    private final Remote remote = new Remote();
    private final VirtualTime time = new VirtualTime();
    private ApplicationContextRunner app;

    @BeforeEach
    void makeApplication() {
        app = Apps.on(Apps.propertiesOf(kind))
                .withBean(Mailer.class, remote)
                .withBean(VirtualTime.class, () -> time)
                .withPropertyValues("transient-retry.policies.soon.max-attempts=25");
    }

    @Test
    void aDeadDependencyGetsOnlyProbesAndThenTheWholeBacklog() {
        app.run(context -> {
            Mailer mailer = context.getBean(Mailer.class);
            for (int second = 0; second < 20; second++) {
                IntStream.range(0, 100).forEach(i -> mailer.send("call"));
                time.advance(ofSeconds(1));
            }
            assertThat(remote.attempts).hasSizeLessThan(2000 / 10);

            // With no new calls the replays probe, far more often than their schedule has attempts.
            for (int pause = 0; pause < 30; pause++) {
                int before = remote.attempts.size();
                time.advance(ofSeconds(5));
                eventually().until(() -> remote.attempts.size() > before);
            }
            assertThat(remote.attempts).hasSizeLessThan(2000 / 10);
            assertThat(context.getBean(JdbcTemplate.class)
                            .queryForObject("select sum(version - 1) from transient_retry_calls", Integer.class))
                    .as("writes to rows")
                    .isLessThan(4000);

            remote.recover();
            time.advance(ofSeconds(5));
            eventually().until(() -> calls(context, STORED).isEmpty());
            assertThat(remote.received).hasSize(2000);
        });
    }

    @Test
    void probesUseUpNoAttemptsOfTheSchedule() {
        app.withPropertyValues(
                        "transient-retry.policies.soon.max-attempts=1",
                        "transient-retry.policies.mail.breaker.min-calls=1")
                .run(context -> {
                    context.getBean(Mailer.class).send("call");
                    for (int probes = 1; probes <= 3; probes++) {
                        int expected = 2 + probes;
                        time.advance(ofSeconds(5));
                        eventually().until(() -> remote.attempts.size() == expected);
                    }

                    assertThat(calls(context, DEAD)).isEmpty();
                });
    }

    @Test
    void anotherLibrarysOpenBreakerMeansLater() {
        CircuitBreaker breaker = CircuitBreaker.ofDefaults("theirs");
        breaker.transitionToForcedOpenState();
        remote.behave(what -> breaker.executeRunnable(() -> {}));

        app.withPropertyValues("transient-retry.policies.soon.max-attempts=1").run(context -> {
            context.getBean(Mailer.class).send("call");
            eventually().until(() -> remote.attempts.size() >= 5);
            breaker.transitionToClosedState();

            eventually().untilAsserted(() -> assertThat(remote.received).containsExactly("call"));
        });
    }
}
