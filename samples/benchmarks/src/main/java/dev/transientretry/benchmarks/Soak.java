package dev.transientretry.benchmarks;

import static dev.transientretry.benchmarks.Stress.check;

import dev.transientretry.RetryContext;
import dev.transientretry.Steps;
import dev.transientretry.spring.TransientRetry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.HttpMethod;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Mixed blocking, future and Reactor calls over loopback HTTP, with random faults, cancellations, steps, hedges and a breaker. */
final class Soak {

    private static final int IN_FLIGHT = 32;

    /**
     * A cancelled attempt may never reach the server, and its cancel can close a pooled connection under the next request.
     * So calls that may be cancelled have methods, a server and thereby a pool of their own.
     */
    static class Client {

        private final RestClient rest;
        private final RestClient payments;
        private final WebClient web;
        private final WebClient cancelled;

        Client(
                RestClient.Builder rest,
                WebClient.Builder web,
                @Value("${server-url}") String url,
                @Value("${steps-url}") String stepsUrl,
                @Value("${cancelled-url}") String cancelledUrl) {
            this.payments = rest.baseUrl(stepsUrl).build();
            this.rest = rest.baseUrl(url).build();
            this.web = web.baseUrl(url).build();
            this.cancelled = web.baseUrl(cancelledUrl).build();
        }

        @TransientRetry("counted")
        public void blocking(long id) {
            String key = RetryContext.current().idempotencyKey();
            rest.method(method(id))
                    .uri("/{id}", id)
                    .headers(headers -> addKey(id, key, headers))
                    .retrieve()
                    .toBodilessEntity();
        }

        @TransientRetry("counted")
        public CompletableFuture<?> future(long id) {
            return send(web, id).toFuture();
        }

        @TransientRetry("counted")
        public Mono<?> mono(long id) {
            return send(web, id);
        }

        @TransientRetry("cancelled")
        public CompletableFuture<?> cancelledFuture(long id) {
            return send(cancelled, id).toFuture();
        }

        @TransientRetry("cancelled")
        public Flux<?> cancelledFlux(long id) {
            return send(cancelled, id).flux();
        }

        /** The first two attempts fail after the step. */
        @TransientRetry("steps")
        public void stepped(long id) {
            Steps.once("pay", () -> payments.post().uri("/{id}", id).retrieve().toBodilessEntity());
            if (RetryContext.current().attempt() < 3) {
                throw Service.REFUSED;
            }
        }

        @TransientRetry("hedged")
        public Mono<?> hedged(long id) {
            return cancelled.get().uri("/{id}", id).retrieve().toBodilessEntity();
        }

        private static Mono<?> send(WebClient client, long id) {
            String key = RetryContext.current().idempotencyKey();
            return client.method(method(id))
                    .uri("/{id}", id)
                    .headers(headers -> addKey(id, key, headers))
                    .retrieve()
                    .toBodilessEntity();
        }

        private static HttpMethod method(long id) {
            return id % 3 == 0 ? HttpMethod.GET : HttpMethod.POST;
        }

        private static void addKey(long id, String key, org.springframework.http.HttpHeaders headers) {
            if (id % 3 == 1) {
                headers.set("Idempotency-Key", key);
            }
        }
    }

    private record Usage(long heap, int threads, long descriptors) {
        static Usage now() {
            var system = (com.sun.management.UnixOperatingSystemMXBean)
                    java.lang.management.ManagementFactory.getOperatingSystemMXBean();
            return new Usage(Stress.liveHeap(), Stress.threads(), system.getOpenFileDescriptorCount());
        }
    }

    private Soak() {}

    static void run(Duration length) throws InterruptedException {
        ExecutorService callers = Executors.newFixedThreadPool(8);
        try (FaultyServer server = new FaultyServer();
                FaultyServer steps = new FaultyServer();
                FaultyServer cancelled = new FaultyServer();
                ConfigurableApplicationContext context = Applications.of(
                                Library.OURS,
                                true,
                                "org.springframework.boot.micrometer.observation",
                                "org.springframework.boot.restclient",
                                "org.springframework.boot.webclient",
                                "org.springframework.boot.http")
                        .sources(Client.class)
                        // Reactor Netty is the one client that sends nothing again by itself.
                        .properties(
                                "server-url=" + server.url(),
                                "steps-url=" + steps.url(),
                                "cancelled-url=" + cancelled.url(),
                                "spring.http.clients.imperative.factory=reactor",
                                "logging.level.reactor=off",
                                "transient-retry.defaults.backoff.delay=2ms",
                                "transient-retry.defaults.refused-status=429,503",
                                "transient-retry.policies.counted.max-attempts=4",
                                "transient-retry.policies.cancelled.attempt-timeout=5ms",
                                "transient-retry.policies.steps.budget.enabled=false",
                                "transient-retry.policies.hedged.idempotent=true",
                                "transient-retry.policies.hedged.max-attempts=1",
                                "transient-retry.policies.hedged.hedge.after=2ms",
                                "transient-retry.policies.hedged.breaker.enabled=true",
                                // So low and so short that it keeps opening and closing.
                                "transient-retry.policies.hedged.breaker.failure-ratio=0.2",
                                "transient-retry.policies.hedged.breaker.open-for=20ms")
                        .run()) {
            Client client = context.getBean(Client.class);
            Semaphore slots = new Semaphore(IN_FLIGHT);
            List<Usage> usage = new ArrayList<>();
            long started = 0;
            for (int tenth = 0; tenth < 10; tenth++) {
                for (long end = System.nanoTime() + length.toNanos() / 10; System.nanoTime() < end; ) {
                    if (!slots.tryAcquire(1, TimeUnit.MINUTES)) {
                        check(false, "every call ends");
                    }
                    CompletableFuture<?> unused = call(client, ++started, callers)
                            .handle((result, failure) -> {
                                slots.release();
                                return "ended";
                            });
                }
                usage.add(Usage.now());
                System.out.printf(Locale.ROOT, "%,d calls: %s%n", started, usage.get(tenth));
            }
            check(slots.tryAcquire(IN_FLIGHT, 1, TimeUnit.MINUTES), "every caller got its answer");
            verify(context.getBean(MeterRegistry.class), server, started, usage.get(1), usage.get(9));
            check(
                    server.appliedTwice.sum() + steps.appliedTwice.sum() + cancelled.appliedTwice.sum() == 0,
                    "no POST without a key was applied twice");
        } finally {
            callers.shutdownNow();
        }
    }

    private static CompletableFuture<?> call(Client client, long id, Executor callers) {
        int kind = (int) (id % 7);
        CompletableFuture<?> call = switch (kind) {
            case 0 -> CompletableFuture.runAsync(() -> client.blocking(id), callers);
            case 1 -> client.future(id);
            case 2 -> client.mono(id).toFuture();
            case 3 -> CompletableFuture.runAsync(() -> client.stepped(id), callers);
            case 4 -> client.hedged(id).toFuture();
            case 5 -> client.cancelledFuture(id);
            default -> client.cancelledFlux(id).collectList().toFuture();
        };
        if (kind >= 4 && ThreadLocalRandom.current().nextInt(4) == 0) {
            Mono.delay(Duration.ofNanos(ThreadLocalRandom.current().nextLong(4_000_000)))
                    .subscribe(tick -> call.cancel(true));
        }
        return call;
    }

    private static void verify(MeterRegistry meters, FaultyServer server, long started, Usage early, Usage late)
            throws InterruptedException {
        LongSupplier ended = () -> meters.find("transient.retry.calls").timers().stream()
                .mapToLong(Timer::count)
                .sum();
        Stress.awaitQuietly(() -> ended.getAsLong() >= started);
        check(ended.getAsLong() == started, "each of " + started + " calls ended exactly once");
        long attempts = meters.find("transient.retry.attempts").tag("policy", "counted").timers().stream()
                .mapToLong(Timer::count)
                .sum();
        long received = server.requests.sum();
        check(
                attempts == received,
                "the meters count " + attempts + " attempts that were not to be cancelled, and the server " + received);
        long skipped = calls(meters, "steps", "success_after_retry");
        long turnedAway = calls(meters, "hedged", "open");
        long hedges = (long) meters.get("transient.retry.hedges")
                .tag("policy", "hedged")
                .counter()
                .count();
        check(
                skipped > 0 && turnedAway > 0 && hedges > 0,
                skipped + " calls succeeded around a step, " + hedges + " copies were hedges, and the breaker turned "
                        + turnedAway + " calls away");
        check(
                meters.find("transient.retry.waiting").gauges().stream().allMatch(gauge -> gauge.value() == 0),
                "no call is left waiting");
        check(
                late.heap() < early.heap() + (8 << 20)
                        && late.threads() <= early.threads() + 4
                        && late.descriptors() <= early.descriptors() + 4 * IN_FLIGHT,
                "heap, threads and sockets stayed flat");
    }

    private static long calls(MeterRegistry meters, String policy, String outcome) {
        return meters.find("transient.retry.calls").tags("policy", policy, "outcome", outcome).timers().stream()
                .mapToLong(Timer::count)
                .sum();
    }
}
