package dev.transientretry.benchmarks;

import static dev.transientretry.benchmarks.World.MILLISECOND;
import static dev.transientretry.benchmarks.World.SECOND;

import dev.transientretry.Breaker;
import dev.transientretry.Hedge;
import dev.transientretry.Idempotent;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.net.ConnectException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs the real libraries through outages in simulated time, at 1,000 calls a second. */
public final class Outages {

    /** Four attempts from 200 ms, doubling, behind a breaker with our default settings. */
    enum Contender {
        OURS,
        RESILIENCE4J
    }

    /** One call, in the order of starting. */
    static final class Call {
        long began;
        long ended;
        int requests;
        boolean succeeded;
    }

    /**
     * A dependency that hangs.
     *
     * @param opensAfter seconds from its start to the first call that is turned away
     * @param loadWhileOpen its requests from then until its return, over the calls
     * @param answeredAtOnce the share of those calls that took no time
     * @param recovery seconds from its return to the last call that failed
     */
    record Hang(double opensAfter, double loadWhileOpen, double answeredAtOnce, double recovery) {}

    /** A flaky dependency: the calls that the breaker turned away, and the share that succeeded. */
    record Flaky(long turnedAway, double succeeded) {}

    /** Four hosts: the share of the healthy ones' calls that failed, and the dead one's requests over its calls. */
    record Hosts(double healthyFailed, double loadOnDead) {}

    /** A slow server: the 99th percentile of calls in milliseconds, and its requests over the calls. */
    record Tail(long p99, double load) {}

    private static final int RATE = 1000;
    private final Exception refused = new ConnectException();
    private final Exception timeout = new TimeoutException();

    private final World world = new World();
    private final Random random = new Random(14);
    private final List<Call> calls = new ArrayList<>();
    private final List<Long> requestTimes = new ArrayList<>();

    private Outages() {}

    public static void main(String[] args) {
        for (Contender each : Contender.values()) {
            Hang slowest = IntStream.range(0, 14)
                    .mapToObj(half -> hang(each, 60 + half / 2.0))
                    .max(Comparator.comparingDouble(Hang::recovery))
                    .orElseThrow();
            System.out.println(each + ": " + slowest + " " + flaky(each) + " " + hosts(each));
        }
        Hedge hedge = Hedge.after(Duration.ofMillis(20));
        System.out.println(
                "3% slow: " + tail(0.03, null) + ", hedged " + tail(0.03, hedge) + "; all slow: " + tail(1, hedge));
    }

    /** From second 20 until {@code returnsAt}, each request hangs until a timeout of 2 s. */
    static Hang hang(Contender contender, double returnsAt) {
        Outages run = new Outages();
        long from = 20 * SECOND;
        long to = (long) (returnsAt * SECOND);
        Client client = run.client(contender);
        run.world.run(
                RATE,
                90,
                () -> run.call(client, () -> {
                    boolean hangs = run.world.nanoTime() >= from && run.world.nanoTime() < to;
                    run.requestTimes.add(run.world.nanoTime());
                    return hangs ? run.answer(2 * SECOND, run.timeout) : run.answer(10 * MILLISECOND, null);
                }));
        long opened = run.calls.stream()
                .filter(call -> call.requests == 0)
                .findFirst()
                .orElseThrow()
                .began;
        Predicate<Call> whileOpen = call -> call.began >= opened && call.began < to;
        long lastFailed = run.calls.stream()
                .filter(call -> !call.succeeded)
                .mapToLong(call -> call.began)
                .max()
                .orElseThrow();
        return new Hang(
                (double) (opened - from) / SECOND,
                run.requestTimes.stream().filter(at -> at >= opened && at < to).count() / run.count(whileOpen),
                run.count(whileOpen.and(call -> call.ended == call.began)) / run.count(whileOpen),
                (double) (lastFailed - to) / SECOND);
    }

    /** For an hour, three attempts in ten fail. */
    static Flaky flaky(Contender contender) {
        Outages run = new Outages();
        Client client = run.client(contender);
        long[] turnedAwayAndSucceeded = new long[2];
        run.world.run(RATE, 3600, () -> {
            boolean[] asked = {false};
            CompletionStage<?> unused = client.call(() -> {
                        asked[0] = true;
                        return run.random.nextDouble() < 0.3
                                ? CompletableFuture.failedFuture(run.refused)
                                : CompletableFuture.completedFuture("ok");
                    })
                    .handle((answer, failure) -> turnedAwayAndSucceeded[1] += failure == null ? 1 : 0);
            turnedAwayAndSucceeded[0] += asked[0] ? 0 : 1;
        });
        return new Flaky(turnedAwayAndSucceeded[0], turnedAwayAndSucceeded[1] / (3600.0 * RATE));
    }

    /** For two minutes, calls go to four hosts in turn. One is dead, and the others fail one attempt in ten. */
    static Hosts hosts(Contender contender) {
        Outages run = new Outages();
        Client client = run.client(contender);
        run.world.run(RATE, 120, () -> {
            int host = run.calls.size() % 4;
            run.call(client, () -> {
                // What a watched client reports.
                HttpEffect request = HttpEffect.begin(AttemptBinding.current(), "GET", "host-" + host, name -> null);
                boolean fails = host == 0 || run.random.nextDouble() < 0.1;
                if (fails) {
                    request.failed(run.refused);
                }
                return run.answer(MILLISECOND, fails ? run.refused : null);
            });
        });
        Predicate<Call> dead = call -> call.began / MILLISECOND % 4 == 0;
        return new Hosts(
                run.count(dead.negate().and(call -> !call.succeeded)) / run.count(dead.negate()),
                run.calls.stream()
                        .filter(dead)
                        .mapToInt(call -> call.requests)
                        .average()
                        .orElseThrow());
    }

    /** For two minutes, a request takes 10 ms, or 1 s for this share of them. */
    static Tail tail(double slow, @Nullable Hedge hedge) {
        Outages run = new Outages();
        Retrier retrier = run.world.retrier(
                RetryPolicy.builder().idempotent(Idempotent.TRUE).hedge(hedge));
        run.world.run(
                RATE,
                120,
                () -> run.call(
                        work -> retrier.callAsync(work::get),
                        () -> run.answer(run.random.nextDouble() < slow ? SECOND : 10 * MILLISECOND, null)));
        long[] times = run.calls.stream()
                .mapToLong(call -> call.ended - call.began)
                .sorted()
                .toArray();
        return new Tail(
                times[times.length * 99 / 100] / MILLISECOND,
                run.calls.stream().mapToInt(call -> call.requests).average().orElseThrow());
    }

    private interface Client {
        CompletionStage<String> call(Supplier<CompletionStage<String>> work);
    }

    private Client client(Contender contender) {
        Breaker settings = Breaker.DEFAULT;
        if (contender == Contender.OURS) {
            Retrier retrier = world.retrier(RetryPolicy.builder().breaker(settings));
            return work -> retrier.callAsync(work::get);
        }
        CircuitBreaker breaker = CircuitBreaker.of(
                "simulation",
                CircuitBreakerConfig.custom()
                        .clock(world.withZone(ZoneOffset.UTC))
                        .slidingWindow(
                                (int) settings.window().toSeconds(),
                                settings.minCalls(),
                                CircuitBreakerConfig.SlidingWindowType.TIME_BASED)
                        .waitDurationInOpenState(settings.openFor())
                        .permittedNumberOfCallsInHalfOpenState(1)
                        .writableStackTraceEnabled(false)
                        .build());
        Retry retry = Retry.of(
                "simulation",
                RetryConfig.custom()
                        .maxAttempts(4)
                        .intervalFunction(IntervalFunction.ofExponentialBackoff(200, 2))
                        .ignoreExceptions(io.github.resilience4j.circuitbreaker.CallNotPermittedException.class)
                        .build());
        // Its own order: the retry outside the breaker.
        return work -> retry.executeCompletionStage(world, breaker.decorateCompletionStage(work));
    }

    private void call(Client client, Supplier<CompletionStage<String>> request) {
        Call call = new Call();
        call.began = world.nanoTime();
        calls.add(call);
        CompletionStage<?> unused = client.call(() -> {
                    call.requests++;
                    return request.get();
                })
                .handle((answer, failure) -> {
                    call.ended = world.nanoTime();
                    call.succeeded = failure == null;
                    return call;
                });
    }

    private CompletableFuture<String> answer(long after, @Nullable Exception failure) {
        CompletableFuture<String> answer = new CompletableFuture<>();
        world.after(after, () -> {
            boolean unused = failure == null ? answer.complete("ok") : answer.completeExceptionally(failure);
        });
        return answer;
    }

    private double count(Predicate<Call> which) {
        return (double) calls.stream().filter(which).count();
    }
}
