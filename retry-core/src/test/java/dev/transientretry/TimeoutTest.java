package dev.transientretry;

import static dev.transientretry.Script.refused;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.FileNotFoundException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Cuts happen in real time, so these tests use the clock. They assert what happened, never how fast. */
@Timeout(60)
class TimeoutTest {

    static final Task<Object, Throwable> HANGS = () -> {
        Thread.sleep(600_000);
        return "woke";
    };

    final RetryRecorder recorder = new RetryRecorder();
    final RetryPolicy.Builder policy = RetryPolicy.builder()
            .name("p")
            .listener(recorder)
            .backoff(Backoff.constant(Duration.ZERO))
            .attemptTimeout(ofMillis(100));

    Object call(Object... steps) {
        return Mode.BLOCKING.call(Retrier.of(policy.build()), new Script(steps));
    }

    static Task<Object, Throwable> deafUntilCut(Object... then) {
        return () -> {
            while (!Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(1_000_000);
            }
            return new Script(then).call();
        };
    }

    @AfterEach
    void noInterruptIsLeftBehind() {
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aSlowAttemptIsInterruptedOnTheCallersThreadAndRetried() {
        assertThat(call(HANGS, (Task<Object, Throwable>) Thread::currentThread)).isSameAs(Thread.currentThread());
        Attempt first = recorder.attempts("p").get(0);
        assertThat(first.failure())
                .isInstanceOf(AttemptTimeoutException.class)
                .hasMessage("Attempt 1 timed out after 100 ms");
        assertThat(first.failure().getSuppressed())
                .hasOnlyElementsOfType(InterruptedException.class)
                .hasSize(1);
        assertThat(first.fault().kind()).isEqualTo(Fault.Kind.MAYBE_EXECUTED);
    }

    @Test
    void aHardTimeoutCutsTheAttemptAndEndsTheCall() {
        policy.attemptTimeout(null).hardTimeout(ofMillis(100));
        assertThat(call(HANGS)).isInstanceOf(AttemptTimeoutException.class);
        recorder.assertLastCall("p", Outcome.TIMEOUT, 1);
    }

    @Test
    void workThatIgnoresTheCutKeepsItsResultOrItsPermanentFailure() {
        assertThat(call(deafUntilCut("late"))).isEqualTo("late");
        assertThat(call(deafUntilCut(new FileNotFoundException()))).isInstanceOf(FileNotFoundException.class);
    }

    @Test
    void aCutDoesNotHideEvidenceInWhatTheWorkThrew() {
        assertThat(call(deafUntilCut(new SQLException("gone", "08006")), "again"))
                .isInstanceOf(AttemptTimeoutException.class);
        recorder.assertLastCall("p", Outcome.UNSAFE, 1);
    }

    @Test
    void someoneElsesInterruptSurvivesTheCut() {
        call((Task<Object, Throwable>) () -> {
            Thread.currentThread().interrupt();
            CompletableFuture<?> work =
                    CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS));
            while (!work.isDone()) {
                Thread.onSpinWait();
            }
            throw refused();
        });
        recorder.assertLastCall("p", Outcome.CANCELLED, 1);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void whenTwoNestedAttemptsAreBothLateTheOuterIsStillCut() {
        Retrier inner =
                Retrier.of(RetryPolicy.builder().attemptTimeout(ofMillis(50)).build());
        policy.maxAttempts(1);
        assertThat(call((Task<Object, Throwable>) () -> {
                    inner.run(() -> CompletableFuture.runAsync(
                                    () -> {}, CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS))
                            .join());
                    return HANGS.call();
                }))
                .isInstanceOf(AttemptTimeoutException.class);
    }

    @Test
    void aCutThatRacesTheEndOfTheWorkLeavesNoInterrupt() {
        Retrier retrier = Retrier.of(RetryPolicy.builder()
                .maxAttempts(1)
                .attemptTimeout(ofNanos(50_000))
                .build());
        Random random = new Random(6);
        for (int i = 0; i < 5000; i++) {
            retrier.run(() -> LockSupport.parkNanos(random.nextInt(60_000)));
            assertThat(Thread.interrupted()).isFalse();
        }
    }

    @Test
    void abandonReturnsWhileTheWorkIsStillDeafAndClosesItsLateResult() {
        policy.onTimeout(OnTimeout.ABANDON).idempotent(Idempotent.TRUE);
        CompletableFuture<Object> release = new CompletableFuture<>();
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        Task<Object, Throwable> second = () -> RetryContext.current().attempt() + " on "
                + Thread.currentThread().getName();
        assertThat((String) call((Task<Object, Throwable>) release::join, second))
                .startsWith("2 on transient-retry-worker");
        release.complete(
                (AutoCloseable) () -> closed.complete(Thread.currentThread().isInterrupted()));
        assertThat(closed.join()).as("the worker was interrupted").isTrue();
        assertThat(call(new FileNotFoundException())).isInstanceOf(FileNotFoundException.class);
    }

    @Test
    void interruptingTheCallerOfAnAbandonableAttemptCancelsIt() {
        policy.onTimeout(OnTimeout.ABANDON).idempotent(Idempotent.TRUE).attemptTimeout(ofMinutes(9));
        Thread caller = Thread.currentThread();
        CompletableFuture<Throwable> worker = new CompletableFuture<>();
        assertThat(call((Task<Object, Throwable>) () -> {
                    caller.interrupt();
                    return worker.complete(catchThrowable(HANGS::call));
                }))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(worker.join()).isInstanceOf(InterruptedException.class);
    }

    @Test
    void aSlowFutureIsCancelledBeforeTheNextAttemptStarts() {
        CompletableFuture<Boolean> slow = new CompletableFuture<>();
        assertThat(Retrier.of(policy.build())
                        .callAsync(() -> RetryContext.current().attempt() == 1
                                ? slow
                                : CompletableFuture.completedFuture(slow.isCancelled()))
                        .join())
                .isTrue();
        assertThat(recorder.attempts("p").get(0).failure()).isInstanceOf(AttemptTimeoutException.class);
    }

    @Test
    void theContextShowsTheNearerOfTheAttemptsAndTheCallsLimit() {
        policy.clock(new VirtualTime())
                .attemptTimeout(ofMinutes(3))
                .timeout(ofMinutes(5))
                .backoff(Backoff.constant(ofMinutes(4)));
        List<Duration> remaining = new ArrayList<>();
        call((Task<Object, Throwable>) () -> {
            remaining.add(RetryContext.current().remaining().orElseThrow());
            throw refused();
        });
        assertThat(remaining).containsExactly(ofMinutes(3), ofMinutes(1));
    }
}
