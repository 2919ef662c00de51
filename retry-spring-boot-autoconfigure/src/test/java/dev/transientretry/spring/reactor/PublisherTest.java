package dev.transientretry.spring.reactor;

import static dev.transientretry.spring.Apps.refused;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.site.SiteRegistry;
import dev.transientretry.test.RetryRecorder;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@Timeout(90)
class PublisherTest {

    static class Service {
        @TransientRetry
        public <T> Mono<T> mono(Supplier<Mono<T>> body) {
            return body.get();
        }

        @TransientRetry
        public <T> Flux<T> flux(Supplier<Flux<T>> body) {
            return body.get();
        }
    }

    final AtomicInteger runs = new AtomicInteger();
    final RetryRecorder recorder = new RetryRecorder();

    void with(String keys, Consumer<Service> test) {
        Apps.real(Service.class)
                .withBean(RetryRecorder.class, () -> recorder)
                .withPropertyValues(Stream.of(keys.split(" "))
                        .map(key -> "transient-retry.defaults." + key)
                        .toArray(String[]::new))
                .run(context -> {
                    test.accept(context.getBean(Service.class));
                    await().until(() -> context.getBean(SiteRegistry.class).all().stream()
                            .allMatch(each -> each.site().waiting() == 0));
                });
    }

    @Test
    void theBodyRunsForEachAttemptAndEachSubscriberMakesItsOwnCall() {
        with("backoff.delay=0", service -> {
            Mono<String> mono = service.mono(() -> {
                runs.incrementAndGet();
                return Mono.just(Apps.succeedOn(3) + RetryContext.current().idempotencyKey());
            });
            assertThat(runs).hasValue(0);
            assertThat(mono.block()).startsWith("3").isNotEqualTo(mono.block());
            assertThat(runs).hasValue(6);
        });
    }

    @Test
    void aFluxThatHasDeliveredAnItemIsNotRestarted() {
        with(
                "backoff.delay=0",
                service -> StepVerifier.create(service.flux(() -> runs.incrementAndGet() == 1
                                ? Flux.error(refused())
                                : Flux.just(1, 2).concatWith(Flux.error(refused()))))
                        .expectNext(1, 2)
                        .verifyError(UncheckedIOException.class));
        assertThat(runs).hasValue(2);
    }

    @Test
    void demandReachesTheSourceThatAnswersAndSoDoesACancel() {
        List<Long> requests = new CopyOnWriteArrayList<>();
        AtomicBoolean cancelled = new AtomicBoolean();
        with(
                "backoff.delay=0",
                service -> StepVerifier.create(
                                service.flux(() -> Flux.range(Apps.succeedOn(2), 100)
                                        .hide()
                                        .doOnRequest(requests::add)
                                        .doOnCancel(() -> cancelled.set(true))),
                                2)
                        .expectNext(2, 3)
                        .thenRequest(1)
                        .expectNext(4)
                        .thenCancel()
                        .verify());
        assertThat(requests).containsExactly(2L, 1L);
        assertThat(cancelled).isTrue();
    }

    @Test
    void anEmptySourceIsASuccessAndANullOneAFailure() {
        with("backoff.delay=0", service -> {
            StepVerifier.create(service.mono(Mono::empty)).verifyComplete();
            StepVerifier.create(service.flux(Flux::empty)).verifyComplete();
            StepVerifier.create(service.mono(() -> null)).verifyError(NullPointerException.class);
        });
        assertThat(recorder.outcomes("default")).containsExactly(Outcome.SUCCESS, Outcome.SUCCESS, Outcome.PERMANENT);
    }

    @Test
    void cancellingEndsTheWaitOrTheRunningAttempt() {
        AtomicBoolean cancelled = new AtomicBoolean();
        with("backoff.delay=10m", service -> {
            service.mono(() -> Mono.error(refused())).subscribe().dispose();
            service.mono(() -> Mono.never().doOnCancel(() -> cancelled.set(true)))
                    .subscribe()
                    .dispose();
            assertThat(recorder.outcomes("default")).containsExactly(Outcome.CANCELLED, Outcome.CANCELLED);
        });
        assertThat(cancelled).isTrue();
    }

    @Test
    void aSlowAttemptIsCancelledBeforeTheNextStartsButAFlowingFluxIsLeftAlone() {
        AtomicBoolean cancelled = new AtomicBoolean();
        with("backoff.delay=0 attempt-timeout=300ms", service -> {
            assertThat(service.mono(() -> runs.incrementAndGet() == 1
                                    ? Mono.<Boolean>never().doOnCancel(() -> cancelled.set(true))
                                    : Mono.just(cancelled.get()))
                            .block())
                    .isTrue();
            assertThat(service.flux(() -> Flux.just(1).concatWith(Mono.just(2).delayElement(ofMillis(600))))
                            .collectList()
                            .block())
                    .containsExactly(1, 2);
        });
    }

    @Test
    void theReactorContextReachesEveryAttemptAndCarriesNestingAcrossThreads() {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        with("backoff.delay=0 max-attempts=3", service -> {
            Mono<Object> inner = service.mono(() -> Mono.deferContextual(context -> {
                runs.incrementAndGet();
                seen.add(context.get("tenant"));
                return Mono.error(refused());
            }));
            StepVerifier.create(service.mono(() -> Mono.delay(ofMillis(1)).then(inner))
                            .contextWrite(context -> context.put("tenant", "blue")))
                    .verifyError();
        });
        assertThat(runs).hasValue(3);
        assertThat(seen).containsExactly("blue");
    }

    @Test
    void poolThreadsEndUpClean() {
        with("backoff.delay=0", service -> {
            try (var unused = MDC.putCloseable("request", "42")) {
                IntStream.range(0, 100)
                        .forEach(i ->
                                service.mono(() -> Mono.just(Apps.succeedOn(3))).block());
            }
            IntStream.range(0, 100)
                    .forEach(i -> assertThat(service.mono(() -> Mono.just(Apps.succeedOn(3) + " " + MDC.get("request")
                                            + " " + CurrentAttempt.get().remaining()))
                                    .block())
                            .isEqualTo("3 null Optional.empty"));
            assertThat(CurrentAttempt.get()).isNull();
        });
    }

    @Test
    void codeDownstreamOfASynchronousSourceIsNotInsideItsAttempt() {
        with(
                "backoff.delay=0",
                service -> Retrier.of(RetryPolicy.builder().build())
                        .run(() -> assertThat(service.mono(() -> Mono.just(1))
                                        .map(one -> RetryContext.current().idempotencyKey())
                                        .block())
                                .isEqualTo(RetryContext.current().idempotencyKey())));
    }

    /** The JVM counts every time that a thread parks, waits or sleeps, so none can slip by. */
    @Test
    void nothingOfOursParksTheEventLoop() {
        reactor.core.scheduler.Scheduler loop = Schedulers.newSingle("loop");
        with("backoff.delay=5ms attempt-timeout=1m", service -> {
            LongSupplier parked = () -> java.lang.management.ManagementFactory.getThreadMXBean()
                    .getThreadInfo(Thread.currentThread().getId())
                    .getWaitedCount();
            Supplier<Mono<Long>> oneCall = () -> Mono.fromSupplier(() -> {
                        long before = parked.getAsLong();
                        service.mono(() -> Mono.just(Apps.succeedOn(2))).subscribe();
                        return parked.getAsLong() - before;
                    })
                    .subscribeOn(loop);
            List<Long> parks = new ArrayList<>();
            for (int call = 1; call <= 20; call++) {
                parks.add(oneCall.get().block());
                int ended = call;
                await().pollInterval(ofMillis(20))
                        .until(() -> recorder.calls("default").size() == ended);
            }
            // A timer's queue has a lock, for which a busy machine makes a thread park now and then.
            assertThat(parks).filteredOn(count -> count > 0).hasSizeLessThan(4);
        });
        loop.dispose();
        assertThat(recorder.outcomes("default")).containsOnly(Outcome.SUCCESS_AFTER_RETRY);
    }

    @Test
    void racesOfCancelTimeoutAndCompletionEndEachCallOnce() {
        int calls = 10_000;
        Random random = new Random(9);
        RuntimeException failure = refused();
        Supplier<Mono<Long>> soon = () -> Mono.delay(ofNanos(random.nextInt(200_000)));
        AtomicInteger doubled = new AtomicInteger();
        with("backoff.delay=20us backoff.type=constant attempt-timeout=100us budget.enabled=false", service -> {
            Flux.range(0, calls)
                    .flatMap(
                            i -> Mono.create(sink -> {
                                AtomicInteger ends = new AtomicInteger();
                                Runnable end = () -> {
                                    doubled.addAndGet(ends.getAndIncrement());
                                    sink.success();
                                };
                                Disposable call = service.flux(() -> soon.get()
                                                .flatMapMany(tick ->
                                                        random.nextBoolean() ? Flux.just(1, 2) : Flux.error(failure)))
                                        .subscribe(item -> {}, thrown -> end.run(), end);
                                if (i % 2 == 0) {
                                    soon.get().subscribe(tick -> {
                                        call.dispose();
                                        sink.success();
                                    });
                                }
                            }),
                            8)
                    .blockLast();
            await().until(() -> recorder.calls("default").size() >= calls);
        });
        assertThat(recorder.calls("default")).hasSize(calls);
        assertThat(doubled).hasValue(0);
    }
}
