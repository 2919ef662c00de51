package dev.transientretry;

import static dev.transientretry.Script.refused;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.test.RetryRecorder;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(60)
class CancellationTest {

    final RetryRecorder recorder = new RetryRecorder();
    final RetryPolicy.Builder policy =
            RetryPolicy.builder().name("p").listener(recorder).backoff(Backoff.constant(ofMinutes(10)));
    final RetryRuntime runtime = new RetryRuntime(null, () -> CallerContext.NONE);

    RetrySite site() {
        return new RetrySite(policy.build(), "m", runtime);
    }

    static void until(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    @AfterEach
    void close() {
        runtime.close();
    }

    @Test
    void anInterruptEndsAWaitWithTheLastResultOpenAndTheFlagKept() {
        policy.retryOnResult(result -> true).wrapOnGiveUp(true);
        RetrySite site = site();
        Thread caller = Thread.currentThread();
        CompletableFuture<?> interrupter = CompletableFuture.runAsync(() -> {
            until(() -> site.waiting() == 1);
            caller.interrupt();
        });
        AtomicBoolean closed = new AtomicBoolean();
        AutoCloseable result = () -> closed.set(true);
        assertThat(site.call(() -> result)).isSameAs(result);
        assertThat(Thread.interrupted()).isTrue();
        interrupter.join();
        assertThat(closed).isFalse();
        assertThat(site.waiting()).isZero();
        recorder.assertLastCall("p", Outcome.CANCELLED, 1);
    }

    @Test
    void aBlockingWaitLastsItsWholeTimeDespiteStrayWakeUps() {
        policy.backoff(Backoff.constant(ofMillis(80)));
        LockSupport.unpark(Thread.currentThread());
        Mode.BLOCKING.call(site(), new Script(refused(), "ok"));
        Mode.FUTURE.call(site(), new Script(refused(), "ok"));
        assertThat(recorder.calls("p"))
                .hasSize(2)
                .allSatisfy(call -> assertThat(call.duration()).isGreaterThanOrEqualTo(ofMillis(80)));
    }

    @Test
    void shutdownFreesWaitingCallersAndNewCallsGetOneAttempt() {
        RetrySite site = site();
        IOException failure = refused();
        CompletableFuture<Object> blocking =
                CompletableFuture.supplyAsync(() -> Mode.BLOCKING.call(site, new Script(failure)));
        CompletableFuture<Object> async = site.callAsync(() -> failedFuture(failure));
        until(() -> site.waiting() == 2);
        runtime.close();
        assertThat(blocking.join()).isSameAs(failure);
        assertThatThrownBy(async::join).hasCause(failure);
        policy.backoff(Backoff.constant(Duration.ZERO))
                .attemptTimeout(ofMinutes(1))
                .onTimeout(OnTimeout.ABANDON)
                .idempotent(Idempotent.TRUE);
        for (Mode mode : Mode.values()) {
            assertThat(mode.call(site(), new Script(failure, "again"))).isSameAs(failure);
            recorder.assertLastCall("p", Outcome.CANCELLED, 1);
            assertThat(mode.call(site(), new Script("ok"))).isEqualTo("ok");
        }
    }

    @Test
    void closingLeavesNoThreadEvenWithCancelledTimers() throws InterruptedException {
        policy.backoff(Backoff.constant(ofMillis(1))).attemptTimeout(ofMinutes(10));
        Thread ran = (Thread)
                Mode.FUTURE.call(site(), new Script(refused(), (Task<Object, Throwable>) Thread::currentThread));
        assertThat(ran.getName()).startsWith("transient-retry-attempt");
        assertThat(ran.isDaemon()).isTrue();
        runtime.close();
        ran.join(5000);
        assertThat(ran.isAlive()).isFalse();
    }

    @Test
    void cancellingAWaitingCallEndsItAndFreesItsMemory() {
        RetrySite site = site();
        AtomicBoolean closed = new AtomicBoolean();
        site.update(policy.retryOnResult(result -> true).build());
        Task<CompletableFuture<AutoCloseable>, RuntimeException> task = () -> completedFuture(() -> closed.set(true));
        WeakReference<?> weak = new WeakReference<>(task);
        CompletableFuture<AutoCloseable> call = site.callAsync(task);
        task = null;
        assertThat(site.waiting()).isOne();
        call.cancel(true);
        assertThat(site.waiting()).isZero();
        assertThat(closed).isTrue();
        recorder.assertLastCall("p", Outcome.CANCELLED, 1);
        until(() -> {
            System.gc();
            return weak.get() == null;
        });
        assertThat(call).isCancelled();
    }

    static List<Consumer<CompletableFuture<String>>> waysToComplete() {
        return List.of(
                answer -> assertThat(answer.cancel(false)).isTrue(),
                answer -> assertThat(answer.complete("own")).isTrue(),
                answer -> assertThat(answer.completeExceptionally(new TimeoutException()))
                        .isTrue(),
                answer -> answer.orTimeout(1, TimeUnit.MILLISECONDS)
                        .handle((value, failure) -> failure)
                        .join(),
                answer -> answer.completeOnTimeout("own", 1, TimeUnit.MILLISECONDS)
                        .join(),
                answer -> answer.completeAsync(() -> "own").join(),
                answer -> answer.obtrudeValue("own"),
                answer -> answer.obtrudeException(new TimeoutException()));
    }

    @ParameterizedTest
    @MethodSource("waysToComplete")
    void completingTheFutureInAnyWayCancelsTheRunningAttempt(Consumer<CompletableFuture<String>> way) {
        CompletableFuture<String> running = new CompletableFuture<>();
        CompletableFuture<String> answer = site().callAsync(() -> running);
        way.accept(answer);
        until(() -> !recorder.calls("p").isEmpty());
        assertThat(running).isCancelled();
        assertThat(answer).isDone();
        assertThat(answer.complete("late")).isFalse();
        assertThat(answer.completeExceptionally(new TimeoutException())).isFalse();
        recorder.assertLastCall("p", Outcome.CANCELLED, 1);
    }

    @Test
    void aCancelWhileTheTaskIsStillRunningCancelsWhatItReturns() {
        policy.backoff(Backoff.constant(Duration.ZERO));
        CompletableFuture<CompletableFuture<String>> handle = new CompletableFuture<>();
        CompletableFuture<String> second = new CompletableFuture<>();
        handle.complete(site().callAsync(() -> {
            if (RetryContext.current().attempt() == 1) {
                return failedFuture(refused());
            }
            handle.join().cancel(true);
            return second;
        }));
        until(() -> !recorder.calls("p").isEmpty());
        assertThat(second).isCancelled();
    }

    @Test
    void theFutureCompletesWhenAnAttemptThrowsOrReturnsNull() {
        policy.backoff(Backoff.constant(Duration.ZERO));
        Script work = new Script(
                refused(), failedFuture(refused()).thenApply(value -> value).minimalCompletionStage(), null);
        assertThatThrownBy(site().callAsync(() ->
                        ((CompletionStage<?>) requireNonNull(work.call(), "unused")).thenApply(String::valueOf))::join)
                .hasCauseInstanceOf(NullPointerException.class);
        assertThat(recorder.attempts("p"))
                .extracting(attempt -> attempt.failure().getClass().getSimpleName())
                .containsExactly("ConnectException", "ConnectException", "NullPointerException");
        assertThatThrownBy(Retrier.of(RetryPolicy.builder().build()).callAsync(() -> null)::join)
                .hasMessageContaining("returned null");
    }

    @Test
    void theFutureCompletesWhenTheExecutorRefuses() {
        RetryRuntime refusing = new RetryRuntime(
                work -> {
                    throw new RejectedExecutionException();
                },
                () -> CallerContext.NONE);
        RetrySite site =
                new RetrySite(policy.backoff(Backoff.constant(ofMillis(1))).build(), "m", refusing);
        assertThat(Mode.FUTURE.call(site, new Script(refused(), "again"))).isInstanceOf(ConnectException.class);
        recorder.assertLastCall("p", Outcome.CANCELLED, 1);
        site.update(policy.attemptTimeout(ofMinutes(1))
                .onTimeout(OnTimeout.ABANDON)
                .idempotent(Idempotent.TRUE)
                .build());
        assertThat(Mode.BLOCKING.call(site, new Script("never"))).isInstanceOf(RejectedExecutionException.class);
        refusing.close();
    }

    @Test
    void racesOfCancelTimeoutAndCompletionEndEachCallOnce() {
        RetrySite site = new RetrySite(
                policy.backoff(Backoff.constant(ofNanos(20_000)))
                        .attemptTimeout(ofNanos(80_000))
                        .budget(null)
                        .build(),
                "m",
                runtime);
        ScheduledExecutorService racers = Executors.newScheduledThreadPool(2);
        Random random = new Random(7);
        IOException failure = refused();
        Consumer<Runnable> soon = step -> {
            Future<?> unused = racers.schedule(step, random.nextInt(200), TimeUnit.MICROSECONDS);
        };
        int calls = 20_000;
        List<CompletableFuture<String>> answers = new ArrayList<>();
        for (int i = 0; i < calls; i++) {
            CompletableFuture<String> answer = site.callAsync(() -> {
                CompletableFuture<String> attempt = new CompletableFuture<>();
                soon.accept(
                        random.nextBoolean()
                                ? () -> attempt.complete("ok")
                                : () -> attempt.completeExceptionally(failure));
                return attempt;
            });
            if (i % 2 == 0) {
                soon.accept(() -> answer.cancel(true));
            }
            answers.add(answer);
            if (i % 8 == 0) {
                answer.handle((value, thrown) -> value).join();
            }
        }
        answers.forEach(answer -> answer.handle((value, thrown) -> value).join());
        until(() -> recorder.calls("p").size() >= calls);
        racers.shutdownNow();
        assertThat(recorder.calls("p")).hasSize(calls);
        assertThat(recorder.attempts("p"))
                .hasSize(recorder.calls("p").stream()
                        .mapToInt(call -> call.last().number())
                        .sum());
        assertThat(site.waiting()).isZero();
    }
}
