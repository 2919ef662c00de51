package dev.transientretry.benchmarks;

import static dev.transientretry.benchmarks.Stress.check;
import static dev.transientretry.benchmarks.Stress.liveHeap;
import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.site.SiteRegistry;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Very many calls that wait at once, and single calls that are retried very often. */
final class Crowds {

    private static final int MILLION = 1_000_000;
    private static final long WAIT_SECONDS = 5;
    private static final long NANOS_APART = 20_000;

    /** Annotated for us and for Resilience4j; an application has one of the two switched on. */
    static class Calls {
        private long earlyHeap;

        @TransientRetry("crowd")
        @io.github.resilience4j.retry.annotation.Retry(name = "crowd")
        public CompletableFuture<Long> lateness(long[] due) {
            if (due[0] == 0) {
                due[0] = System.nanoTime() + TimeUnit.SECONDS.toNanos(WAIT_SECONDS);
                return CompletableFuture.failedFuture(Service.REFUSED);
            }
            return CompletableFuture.completedFuture(System.nanoTime() - due[0]);
        }

        @TransientRetry("parked")
        public CompletableFuture<Long> parked() {
            return CompletableFuture.failedFuture(Service.REFUSED);
        }

        @TransientRetry("parked")
        public void parkedThread() {
            throw Service.REFUSED;
        }

        @TransientRetry("endless")
        public long blocking() {
            return heapGrowth();
        }

        @TransientRetry("endless")
        public CompletableFuture<Long> future() {
            return CompletableFuture.completedFuture(heapGrowth());
        }

        @TransientRetry("endless")
        public Mono<Long> mono() {
            return Mono.fromSupplier(this::heapGrowth);
        }

        @TransientRetry("endless")
        public Flux<Long> flux() {
            return Mono.fromSupplier(this::heapGrowth).flux();
        }

        /** The first thousand attempts are left out, since they load classes. */
        private long heapGrowth() {
            int attempt = RetryContext.current().attempt();
            if (attempt == 1000) {
                earlyHeap = liveHeap();
            }
            if (attempt <= 1000 + MILLION) {
                throw Service.REFUSED;
            }
            return liveHeap() - earlyHeap;
        }
    }

    private Crowds() {}

    static void run() throws InterruptedException {
        for (Library library : List.of(Library.RESILIENCE4J, Library.OURS, Library.RESILIENCE4J, Library.OURS)) {
            try (ConfigurableApplicationContext context = start(library)) {
                wakeUp(library, context.getBean(Calls.class));
            }
        }
        ConfigurableApplicationContext context = start(Library.OURS);
        Calls calls = context.getBean(Calls.class);
        double small = parkAndCancel(calls, 100_000);
        check(parkAndCancel(calls, MILLION) < small * 1.25, "memory grows in proportion to the waiting calls");
        Map<String, Supplier<@Nullable Long>> drivers = new TreeMap<>(Map.of(
                "blocking",
                calls::blocking,
                "future",
                () -> calls.future().join(),
                "Mono",
                () -> calls.mono().block(),
                "Flux",
                () -> calls.flux().blockLast()));
        drivers.forEach((name, call) -> {
            long grown = requireNonNull(call.get());
            check(
                    grown < MILLION,
                    "a million retries of one " + name + " call grew the heap by " + grown / 1024 + " KB");
        });
        parkVirtualThreadsAndClose(context);
    }

    private static ConfigurableApplicationContext start(Library library) {
        return Applications.of(library, false)
                .sources(Calls.class)
                .properties(
                        "transient-retry.defaults.backoff.type=constant",
                        "transient-retry.defaults.max-attempts=unlimited",
                        "transient-retry.policies.crowd.backoff.delay=" + WAIT_SECONDS + "s",
                        "resilience4j.retry.instances.crowd.wait-duration=" + WAIT_SECONDS + "s",
                        "transient-retry.policies.parked.backoff.delay=1h",
                        "transient-retry.policies.endless.backoff.delay=0")
                .run();
    }

    private static void wakeUp(Library library, Calls calls) {
        int count = 100_000;
        long before = liveHeap();
        int threadsBefore = Stress.threads();
        List<CompletableFuture<Long>> waiting = new ArrayList<>(count);
        // Calls fall due as densely as they started, so both libraries get them at one rate, and not at their own.
        for (long start = System.nanoTime(); waiting.size() < count; ) {
            if (System.nanoTime() - start >= waiting.size() * NANOS_APART) {
                waiting.add(calls.lateness(new long[1]));
            }
        }
        long each = (liveHeap() - before) / count;
        int threads = Stress.threads() - threadsBefore;
        long[] late =
                waiting.stream().mapToLong(CompletableFuture::join).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "%s, 100,000 futures waiting: %d B each, %d threads; woke %.2f ms late (median), %.2f ms (99th percentile)%n",
                library,
                each,
                threads,
                late[count / 2] / 1e6,
                late[count / 100 * 99] / 1e6);
    }

    private static double parkAndCancel(Calls calls, int count) {
        long before = liveHeap();
        long start = System.nanoTime();
        List<CompletableFuture<Long>> waiting =
                Stream.generate(calls::parked).limit(count).collect(Collectors.toCollection(ArrayList::new));
        long parking = System.nanoTime() - start;
        double each = (double) (liveHeap() - before) / count;
        start = System.nanoTime();
        waiting.forEach(call -> call.cancel(true));
        long cancelling = System.nanoTime() - start;
        waiting.clear();
        System.out.printf(
                Locale.ROOT,
                "%,d futures waiting: %.0f B each; %,d ns each to start, %,d ns to cancel%n",
                count,
                each,
                parking / count,
                cancelling / count);
        check(liveHeap() - before < each * count / 10, "cancelling freed them");
        return each;
    }

    private static void parkVirtualThreadsAndClose(ConfigurableApplicationContext context) throws InterruptedException {
        if (Runtime.version().feature() < 21) {
            context.close();
            System.out.println("Virtual threads need Java 21, so their check was left out.");
            return;
        }
        int count = 100_000;
        Calls calls = context.getBean(Calls.class);
        SiteRegistry sites = context.getBean(SiteRegistry.class);
        LongSupplier waiting = () ->
                sites.all().stream().mapToLong(each -> each.site().waiting()).sum();
        CountDownLatch freed = new CountDownLatch(count);
        Executor threads = new VirtualThreadTaskExecutor();
        IntStream.range(0, count)
                .forEach(i -> threads.execute(() -> {
                    try {
                        calls.parkedThread();
                    } catch (UncheckedIOException lastFailure) {
                        freed.countDown();
                    }
                }));
        Stress.awaitQuietly(() -> waiting.getAsLong() == count);
        check(
                waiting.getAsLong() == count,
                "100,000 virtual threads wait at once, on " + Stress.threads() + " platform threads");
        long start = System.nanoTime();
        context.close();
        check(
                freed.await(1, TimeUnit.MINUTES),
                "closing freed them all, in " + (System.nanoTime() - start) / MILLION + " ms");
    }
}
