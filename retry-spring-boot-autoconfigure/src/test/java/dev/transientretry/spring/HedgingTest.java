package dev.transientretry.spring;

import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.SILENCE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Budget;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.http.RetryExchangeFilter;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.WatcherContract;
import dev.transientretry.test.VirtualTime;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Hedging through each interface, against a server that never answers its first request. */
@Timeout(60)
class HedgingTest {

    static class Prices {

        private final WebClient client = WebClient.create();

        @TransientRetry("hedged")
        public Mono<String> mono(String url) {
            return client.get().uri(url).retrieve().bodyToMono(String.class);
        }

        @TransientRetry("hedged")
        public Flux<String> flux(String url) {
            return mono(url).flatMapIterable(text -> List.of(text.split(" ")));
        }

        @TransientRetry("hedged")
        public CompletableFuture<String> future(String url) {
            return mono(url).toFuture();
        }

        @TransientRetry("hedged")
        public String blocking(String url) {
            return mono(url).block() + " for " + MDC.get("request");
        }
    }

    static class Unfit {
        @TransientRetry("unsafe")
        public Mono<String> unsafe() {
            return Mono.empty();
        }

        @TransientRetry("staying")
        public void blocking() {}

        @Async
        @TransientRetry("staying")
        public CompletableFuture<String> async() {
            return new CompletableFuture<>();
        }
    }

    private static final String POLICIES = """
transient-retry.policies:
  unsafe: { hedge.after: 300ms }
  staying: { extends: unsafe, idempotent: true }
  hedged: { extends: staying, on-timeout: abandon }
""";

    private final CountDownLatch loserHungUp = new CountDownLatch(1);
    private final FaultServer server = new FaultServer(
            (request, socket) -> {
                try {
                    SILENCE.to(request, socket);
                } finally {
                    loserHungUp.countDown();
                }
            },
            OK);
    private final ApplicationContextRunner app =
            Apps.real(Prices.class).withInitializer(Apps.yaml(POLICIES)).withBean(SimpleMeterRegistry.class);

    HedgingTest() throws IOException {}

    /** The first request in a JVM takes longer to leave than the wait for a hedge. */
    @BeforeAll
    static void warmUp() throws IOException {
        try (FaultServer server = new FaultServer(OK)) {
            new Prices().mono(server.url()).block();
        }
    }

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    private void assertHedged(Function<ApplicationContext, Object> call, Object expected) {
        app.run(context -> {
            assertThat(call.apply(context)).isEqualTo(expected);
            loserHungUp.await();
            assertThat(server.received()).hasSize(2);
            MeterRegistry meters = context.getBean(MeterRegistry.class);
            assertThat(meters.get("transient.retry.hedges").counters().stream()
                            .mapToDouble(Counter::count)
                            .sum())
                    .isOne();
            assertThat(meters.get("transient.retry.attempts").timers().stream()
                            .mapToLong(Timer::count)
                            .sum())
                    .isOne();
        });
    }

    private static WebClient filtered(ApplicationContext context) {
        return WebClient.builder()
                .filter(new RetryExchangeFilter(context.getBean(Retriers.class).get("unsafe")))
                .build();
    }

    @Test
    void aMono() {
        assertHedged(context -> context.getBean(Prices.class).mono(server.url()).block(), "answer 200");
    }

    @Test
    void aFluxWhoseItemsAreAskedForOneByOne() {
        assertHedged(
                context -> context.getBean(Prices.class)
                        .flux(server.url())
                        .limitRate(1)
                        .collectList()
                        .block(),
                List.of("answer", "200"));
    }

    @Test
    void aFuture() {
        assertHedged(
                context -> context.getBean(Prices.class).future(server.url()).join(), "answer 200");
    }

    @Test
    void aBlockingMethodWithItsCallersContext() {
        try (var unused = MDC.putCloseable("request", "7")) {
            assertHedged(context -> context.getBean(Prices.class).blocking(server.url()), "answer 200 for 7");
        }
    }

    @Test
    void theFilterHedgesAPutWithTheSameBody() {
        assertHedged(
                context -> filtered(context)
                        .put()
                        .uri(server.url())
                        .bodyValue("tea")
                        .retrieve()
                        .bodyToMono(String.class)
                        .block(),
                "answer 200");
        assertThat(server.received()).extracting(FaultServer.Received::body).containsExactly("tea", "tea");
    }

    @Test
    void theFilterHedgesNeitherAPostNorABodyThatIsStillStreaming() {
        app.run(context -> {
            WebClient client = filtered(context);
            Mono<?> post = client.post().uri(server.url()).retrieve().toBodilessEntity();
            AtomicInteger subscriptions = new AtomicInteger();
            Flux<String> endless = Flux.concat(Mono.just("tea"), Mono.never()).doFirst(subscriptions::incrementAndGet);
            Mono<?> stream = client.put()
                    .uri(server.url())
                    .body(endless, String.class)
                    .retrieve()
                    .toBodilessEntity();

            assertThat(Flux.merge(post, stream).take(ofSeconds(1)).collectList().block())
                    .isEmpty();
            assertThat(server.methods()).containsExactly("POST");
            assertThat(subscriptions).hasValue(1);
        });
    }

    @Test
    void aMethodThatCannotBeHedgedStopsStartUp() {
        Apps.real(Unfit.class)
                .withInitializer(Apps.yaml(POLICIES))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "Unfit.unsafe",
                                "Set idempotent to true",
                                "Unfit.blocking",
                                "Set on-timeout to abandon",
                                "Unfit.async",
                                "Move @Async"));
    }

    @ParameterizedTest
    @CsvSource({
        "hedge.max=2, Set hedge.after",
        "hedge.after=0s, hedge.after must",
        "breaker.open-for=1s, Set breaker.enabled",
        "breaker.failure-ratio=50, such as 0.5"
    })
    void keysThatCannotWorkStopStartUp(String key, String message) {
        Apps.real()
                .withPropertyValues("transient-retry.policies.p." + key)
                .run(context -> assertThat(context).getFailure().hasMessageContaining(message));
    }

    @Test
    void aDeadHostBehindAMethodLeavesTheOthersTheirRetries() throws IOException {
        try (FaultServer dead = new FaultServer(FaultServer.RESET);
                FaultServer flaky = new FaultServer(FaultServer.status(503), OK)) {
            RestClient client = WatcherContract.watched(RestClient.builder()
                    .requestFactory(new JdkClientHttpRequestFactory())
                    .build());
            Retrier retrier = Retrier.of(RetryPolicy.builder()
                    .clock(new VirtualTime())
                    .budget(new Budget(3, 0, 0))
                    .build());
            Function<FaultServer, String> get = host ->
                    retrier.call(() -> client.get().uri(host.url()).retrieve().body(String.class));

            assertThatThrownBy(() -> get.apply(dead)).isInstanceOf(ResourceAccessException.class);
            assertThat(((RetrySite) retrier).budgetRemaining()).isZero();
            assertThat(get.apply(flaky)).isEqualTo("answer 200");
        }
    }
}
