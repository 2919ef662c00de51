package dev.transientretry.spring;

import static dev.transientretry.spring.Apps.refused;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.transientretry.CircuitOpenException;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Steps;
import dev.transientretry.TransientFaultException;
import dev.transientretry.test.VirtualTime;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

/** What every driver must do alike: the same attempts, waits, exception and meters. A subclass brings one driver. */
@Timeout(60)
public abstract class DriverScenarios {

    /** The body of an annotated method. */
    public interface Work {
        Object run();
    }

    /** A bean with the methods {@code plain(Work)} and {@code withFallback(Work)}, under the policy {@code p}. */
    protected abstract Class<?> service();

    /** Calls the method, waits for its end, and returns its value or throws its very failure. */
    protected abstract Object call(Object service, boolean withFallback, Work work) throws Throwable;

    /** What a fallback is to return. */
    public static String fallbackValue(@Nullable Throwable failure) {
        return "fallback for "
                + (failure == null ? "a result" : failure.getClass().getSimpleName()) + " of " + MDC.get("request");
    }

    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final VirtualTime time = new VirtualTime();
    private final AtomicInteger runs = new AtomicInteger();
    private ApplicationContextRunner app = Apps.real(service())
            .withBean(MeterRegistry.class, () -> meters, definition -> definition.setDestroyMethodName(""))
            .withPropertyValues("transient-retry.policies.p.backoff.jitter=none");

    private Work script(Object... steps) {
        return () -> {
            Object step = steps[Math.min(runs.getAndIncrement(), steps.length - 1)];
            if (step instanceof RuntimeException failure) {
                throw failure;
            }
            return step;
        };
    }

    private Object outcome(Object service, boolean withFallback, Work work) {
        try {
            return call(service, withFallback, work);
        } catch (Throwable failure) {
            return failure;
        }
    }

    private Object run(boolean withFallback, Work work, String... keys) {
        AtomicReference<Object> outcome = new AtomicReference<>();
        app.withBean(VirtualTime.class, () -> time)
                .withPropertyValues(Stream.of(keys)
                        .map(key -> "transient-retry.policies.p." + key)
                        .toArray(String[]::new))
                .run(context -> outcome.set(outcome(context.getBean(service()), withFallback, work)));
        return outcome.get();
    }

    private List<String> samples(String meter, String... tags) {
        return meters.find("transient.retry." + meter).timers().stream()
                .flatMap(timer -> Collections.nCopies(
                        (int) timer.count(),
                        Stream.of(tags).map(timer.getId()::getTag).collect(Collectors.joining(" ")))
                        .stream())
                .sorted()
                .toList();
    }

    private void assertMeters(String call, String... attempts) {
        assertThat(samples("calls", "outcome", "fallback")).containsExactly(call);
        assertThat(samples("attempts", "attempt", "outcome", "exception")).containsExactly(attempts);
        assertThat(samples("waits", "policy")).hasSize(attempts.length - 1);
    }

    @Test
    void aFirstSuccess() {
        assertThat(run(true, script("ok"))).isEqualTo("ok");
        assertMeters("success false", "1 success none");
    }

    @Test
    void aSuccessAfterTwoFailures() {
        assertThat(run(false, script(refused(), refused(), "ok"))).isEqualTo("ok");
        assertThat(time.waits()).containsExactly(ofMillis(200), ofMillis(400));
        assertMeters(
                "success_after_retry false",
                "1 transient UncheckedIOException",
                "2 transient UncheckedIOException",
                "3 success none");
    }

    @Test
    void givingUpThrowsTheLastFailureItself() {
        RuntimeException last = refused();
        assertThat(run(false, script(refused(), last), "max-attempts=2")).isSameAs(last);
        assertMeters("exhausted false", "1 transient UncheckedIOException", "2 transient UncheckedIOException");
    }

    @Test
    void wrappingReportsTheAttemptsAndWaits() {
        TransientFaultException gaveUp = (TransientFaultException) run(
                false,
                script(refused()),
                "max-attempts=6",
                "backoff.delay=1s",
                "backoff.offset=5s",
                "backoff.max-delay=37s",
                "on-give-up=wrap");
        assertThat(time.waits()).extracting(Duration::toSeconds).containsExactly(6L, 7L, 9L, 13L, 21L);
        assertThat(List.of(gaveUp.attempts(), gaveUp.lastWait(), gaveUp.totalWait()))
                .containsExactly(6, ofSeconds(21), ofSeconds(56));
    }

    @Test
    void aBusinessExceptionReachesTheCallerWithNoFallback() {
        RuntimeException business = new IllegalStateException();
        assertThat(run(true, script(business))).isSameAs(business);
        assertMeters("permanent false", "1 permanent IllegalStateException");
    }

    @Test
    void aCallThatEndsInItsFallbackIsCountedOnceAndNotAsASuccess() {
        try (var unused = MDC.putCloseable("request", "42")) {
            assertThat(run(true, script(refused()), "max-attempts=2"))
                    .isEqualTo("fallback for UncheckedIOException of 42");
        }
        assertMeters("exhausted true", "1 transient UncheckedIOException", "2 transient UncheckedIOException");
    }

    @Test
    void aReturned500IsTriedFiveTimesAndThenReachesTheFallback() {
        assertThat(run(
                        true,
                        script(ResponseEntity.status(500).build()),
                        "max-attempts=5",
                        "backoff.type=constant",
                        "backoff.delay=20s"))
                .isEqualTo("fallback for a result of null");
        assertThat(time.waits()).hasSize(4).containsOnly(ofSeconds(20));
        assertMeters(
                "exhausted true",
                "1 transient none",
                "2 transient none",
                "3 transient none",
                "4 transient none",
                "5+ transient none");
    }

    @Test
    void aListedStatusIsRetriedToo() {
        assertThat(run(
                        false,
                        script(
                                ResponseEntity.status(404).build(),
                                ResponseEntity.status(507).build(),
                                "ok"),
                        "retry-on-status=404,5xx"))
                .isEqualTo("ok");
    }

    @Test
    void theLastRejectedResultIsReturned() {
        assertThat(run(false, script("PENDING"), "retry-on-result=#root == 'PENDING'", "timeout=500ms"))
                .isEqualTo("PENDING");
        assertMeters("timeout false", "1 transient none", "2 transient none");
    }

    @Test
    void anEffectStopsTheRetry() {
        run(false, () -> {
            RetryContext.current().recordEffect("a message");
            throw refused();
        });
        assertMeters("unsafe false", "1 transient UncheckedIOException");
    }

    @Test
    void aStepRunsOnceAndTheCallSucceeds() {
        assertThat(run(false, () -> Steps.once("charge", runs::incrementAndGet) + " on attempt " + Apps.succeedOn(3)))
                .isEqualTo("1 on attempt 3");
    }

    @Test
    void noWriteIsAppliedTwiceAndNoSuccessHasSkippedOne() throws IOException {
        try (RandomCalls calls = new RandomCalls(service().getName().hashCode())) {
            app.withBean(VirtualTime.class, () -> time).run(context -> {
                for (int i = 0; i < 300; i++) {
                    RandomCalls.Program program = calls.next();
                    Object end = outcome(context.getBean(service()), false, () -> {
                        program.body().run();
                        return "done";
                    });
                    assertThat(program.writes())
                            .as("%s ended in %s", program.text(), end)
                            .map(calls::timesApplied)
                            .allMatch(times -> times == 1 || (times == 0 && end instanceof Throwable));
                }
            });
        }
        assertThat(samples("calls", "outcome")).contains("success", "success_after_retry", "unsafe");
    }

    @Test
    void anEmptyBudgetStopsTheRetry() {
        run(false, script(refused()), "budget.reserve=1", "budget.min-per-second=0");
        assertMeters("budget false", "1 transient UncheckedIOException", "2 transient UncheckedIOException");
    }

    @Test
    void anInnerGiveUpIsNotRetried() {
        Retrier inner = Retrier.of(
                RetryPolicy.builder().maxAttempts(3).clock(new VirtualTime()).build());
        run(false, () -> inner.call(script(refused())::run));
        assertThat(runs).hasValue(3);
        assertMeters("nested false", "1 transient UncheckedIOException");
    }

    @Test
    void anOuterCallDoesNotRetryThisOnesGiveUp() {
        Retrier outer = Retrier.of(RetryPolicy.builder().clock(time).build());
        app.withBean(VirtualTime.class, () -> time)
                .run(context -> assertThatThrownBy(
                                () -> outer.call(() -> call(context.getBean(service()), false, script(refused()))))
                        .isInstanceOf(UncheckedIOException.class));
        assertThat(runs).hasValue(4);
    }

    @Test
    void everyAttemptHasTheCallersContextAndOneKey() {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ada", ""));
        try (var unused = MDC.putCloseable("request", "42")) {
            run(false, () -> {
                runs.incrementAndGet();
                seen.add(MDC.get("request") + " "
                        + SecurityContextHolder.getContext().getAuthentication().getName() + " "
                        + RetryContext.current().idempotencyKey());
                throw refused();
            });
        } finally {
            SecurityContextHolder.clearContext();
        }
        assertThat(runs).hasValue(4);
        assertThat(seen).singleElement().asString().startsWith("42 ada ");
    }

    @Test
    void closingTheContextEndsAOneMinuteWaitAndLeavesNoThread() {
        RuntimeException failure = refused();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        app.withPropertyValues("transient-retry.policies.p.backoff.delay=1m").run(context -> {
            Object service = context.getBean(service());
            CompletableFuture<Object> waiting =
                    CompletableFuture.supplyAsync(() -> outcome(service, true, script(failure)));
            await().until(() ->
                    meters.get("transient.retry.waiting").gauges().stream().anyMatch(gauge -> gauge.value() == 1));
            context.close();
            assertThat(waiting.get(20, TimeUnit.SECONDS)).isSameAs(failure);
            assertThat(outcome(service, true, script(failure))).isSameAs(failure);
        });
        assertThat(runs).hasValue(2);
        assertThat(samples("calls", "outcome")).containsExactly("cancelled", "cancelled");
        await().atMost(ofSeconds(5))
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread ->
                                !before.contains(thread) && thread.getName().startsWith("transient-retry")));
    }

    @Test
    void theMetersAddUpUnderConcurrency() {
        int calls = 2000;
        Random random = new Random(8);
        app.withPropertyValues("transient-retry.policies.p.backoff.delay=0")
                .run(context -> IntStream.range(0, calls)
                        .parallel()
                        .forEach(i -> outcome(context.getBean(service()), i % 2 == 0, () -> {
                            runs.incrementAndGet();
                            int luck = random.nextInt(10);
                            if (luck < 6) {
                                throw luck == 0 ? new IllegalStateException() : refused();
                            }
                            return "ok";
                        })));
        assertThat(samples("calls")).hasSize(calls);
        assertThat(samples("attempts")).hasSize(runs.get());
        assertThat(samples("waits")).hasSize(runs.get() - calls);
        assertThat(meters.get("transient.retry.waiting").gauges()).allMatch(gauge -> gauge.value() == 0);
    }

    @Test
    void anOpenBreakerMakesNoAttemptAndAProbeClosesIt() {
        app.withBean(VirtualTime.class, () -> time)
                .withPropertyValues(
                        "transient-retry.policies.p.breaker.enabled=true",
                        "transient-retry.policies.p.breaker.min-calls=2")
                .run(context -> {
                    Object service = context.getBean(service());
                    Gauge open = meters.get("transient.retry.breaker.open")
                            .tag("method", service().getSimpleName() + ".withFallback")
                            .gauge();
                    Work down = script(refused());
                    for (int i = 0; i < 2; i++) {
                        outcome(service, false, down);
                        outcome(service, true, down);
                    }

                    assertThat(outcome(service, false, down)).isInstanceOf(CircuitOpenException.class);
                    assertThat((String) outcome(service, true, down)).startsWith("fallback for CircuitOpenException");
                    assertThat(runs).hasValue(16);
                    assertThat(samples("calls", "outcome", "fallback")).contains("open false", "open true");
                    assertThat(open.value()).isOne();

                    time.advance(ofSeconds(5));
                    assertThat(outcome(service, true, () -> "ok")).isEqualTo("ok");
                    assertThat(open.value()).isZero();
                });
    }
}
