package dev.transientretry.spring.metrics;

import static dev.transientretry.spring.Apps.refused;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.transientretry.Retrier;
import dev.transientretry.VoidTask;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.VirtualTime;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.invoke.MethodHandles;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import net.bytebuddy.ByteBuddy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.prometheus.PrometheusMetricsExportAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class MetersTest {

    static class Service {
        @TransientRetry(abortOn = ArithmeticException.class)
        public void call(VoidTask<Exception> work) throws Exception {
            work.run();
        }

        @TransientRetry
        public CompletableFuture<String> call() {
            return CompletableFuture.failedFuture(refused());
        }
    }

    final ApplicationContextRunner app = Apps.virtual(Service.class)
            .withConfiguration(AutoConfigurations.of(
                    MetricsAutoConfiguration.class, PrometheusMetricsExportAutoConfiguration.class));

    static VoidTask<Exception> throwing(Exception failure) {
        return () -> {
            throw failure;
        };
    }

    static void quietly(Service service, VoidTask<Exception> work) {
        Throwable unused = catchThrowable(() -> service.call(work));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyOutcomeInAnyOrderAppearsInAPrometheusScrape(long seed) {
        app.withPropertyValues("transient-retry.defaults.timeout=1m").run(context -> {
            Retrier inner = context.getBean(Retriers.class).get("default");
            Map<String, VoidTask<Exception>> ways = new TreeMap<>(Map.of(
                    "success", () -> {},
                    "success_after_retry", () -> Apps.succeedOn(2),
                    "exhausted", throwing(refused()),
                    "permanent", throwing(new IllegalStateException()),
                    "aborted", throwing(new ArithmeticException()),
                    "cancelled", throwing(new InterruptedException()),
                    "unsafe", throwing(new SQLException("lost", "08006")),
                    "nested", () -> inner.run(throwing(refused())),
                    "timeout",
                            () -> {
                                context.getBean(VirtualTime.class).advance(ofMinutes(2));
                                throw refused();
                            }));
            List<String> order = new ArrayList<>(ways.keySet());
            Collections.shuffle(order, new Random(seed));
            order.forEach(outcome -> quietly(context.getBean(Service.class), ways.get(outcome)));
            String scrape = context.getBean(PrometheusMeterRegistry.class).scrape();
            order.forEach(outcome -> assertThat(scrape)
                    .contains(
                            "transient_retry_calls_seconds_count{fallback=\"false\",method=\"Service.call\",outcome=\""
                                    + outcome + "\",policy=\"default\"} 1\n"));
            assertThat(scrape)
                    .contains(
                            "transient_retry_attempts_seconds_count{attempt=\"1\",exception=\"InterruptedException\",method=\"Service.call\",outcome=\"cancelled\",policy=\"default\"} 1",
                            "transient_retry_waits_seconds_count{method=\"none\",policy=\"default\"} 3",
                            "transient_retry_waiting{method=\"Service.call\",policy=\"default\"} 0",
                            "transient_retry_budget_remaining{method=\"none\",policy=\"default\"}");
        });
    }

    @Test
    void filtersCommonTagsAndHistogramSettingsApply() {
        app.withBean(MeterFilter.class, () -> MeterFilter.denyNameStartsWith("transient.retry.waits"))
                .withPropertyValues(
                        "management.metrics.tags.application=shop",
                        "management.metrics.distribution.slo.transient.retry.calls=1s")
                .run(context -> {
                    quietly(context.getBean(Service.class), () -> Apps.succeedOn(2));
                    assertThat(context.getBean(PrometheusMeterRegistry.class).scrape())
                            .contains("transient_retry_calls_seconds_bucket{application=\"shop\"")
                            .doesNotContain("transient_retry_waits", "transient_retry_attempts_seconds_bucket");
                });
    }

    @Test
    void aThousandExceptionClassesAndMessagesMakeABoundedNumberOfSeries() {
        app.run(context -> {
            Service service = context.getBean(Service.class);
            byte[] template = new ByteBuddy()
                    .subclass(Exception.class)
                    .name(getClass().getPackageName() + ".Failure")
                    .make()
                    .getBytes();
            for (int i = 0; i < 1_000; i++) {
                // Each hidden class has a name of its own.
                Class<? extends Exception> type = MethodHandles.lookup()
                        .defineHiddenClass(template, true)
                        .lookupClass()
                        .asSubclass(Exception.class);
                quietly(service, throwing(type.getConstructor(String.class).newInstance("secret " + i)));
            }
            PrometheusMeterRegistry registry = context.getBean(PrometheusMeterRegistry.class);
            assertThat(registry.find("transient.retry.attempts").timers()).hasSize(22);
            assertThat(registry.get("transient.retry.attempts")
                            .tag("exception", "other")
                            .timer()
                            .count())
                    .isEqualTo(980);
            assertThat(registry.scrape()).doesNotContain("secret");
        });
    }

    @Test
    void overloadsShareTheirGaugeSoThatNoWaitingCallIsMissed() {
        Apps.real(Service.class)
                .withBean(SimpleMeterRegistry.class)
                .withPropertyValues("transient-retry.defaults.backoff.delay=10m")
                .run(context -> {
                    CompletableFuture<?> blocking = CompletableFuture.runAsync(
                            () -> quietly(context.getBean(Service.class), throwing(refused())));
                    CompletableFuture<?> async = context.getBean(Service.class).call();
                    await().until(() -> context.getBean(MeterRegistry.class)
                                    .get("transient.retry.waiting")
                                    .gauge()
                                    .value()
                            == 2);
                    assertThat(List.of(blocking, async)).noneMatch(CompletableFuture::isDone);
                });
    }
}
