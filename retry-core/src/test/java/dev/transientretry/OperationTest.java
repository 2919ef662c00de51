package dev.transientretry;

import static dev.transientretry.Script.refused;
import static dev.transientretry.Script.reset;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.internal.engine.AsyncDriver;
import dev.transientretry.internal.engine.Call;
import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.Operation;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.internal.engine.RunningAttempt;
import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What integrations rely on: fallbacks, storing, the caller's transaction and context. */
class OperationTest {

    final RetryRecorder recorder = new RetryRecorder();
    final RetryPolicy.Builder policy =
            RetryPolicy.builder().name("p").listener(recorder).clock(new VirtualTime());

    static class Work<T> implements Operation<T, Throwable> {
        final Task<T, Throwable> attempt;
        Task<?, ?> fallback;
        String obstacle;
        boolean stores;

        Work(Task<T, Throwable> attempt) {
            this.attempt = attempt;
        }

        @Override
        public T call() throws Throwable {
            return attempt.call();
        }

        @Override
        public Task<?, ?> fallback(Throwable failure) {
            return fallback;
        }

        @Override
        public boolean store(Call call) {
            return stores && call.attempts() > 0 && call.policy().name().equals("p");
        }

        @Override
        public String obstacle() {
            return obstacle;
        }
    }

    @Test
    void aFallbackAnswersOnlyAGiveUpAndTheRejectedResultIsClosed() {
        AtomicInteger closed = new AtomicInteger();
        Work<Object> work =
                new Work<>(new Script(new IllegalStateException(), (AutoCloseable) closed::incrementAndGet));
        work.fallback = () -> "fallback";
        Retrier retrier = Retrier.of(
                policy.retryOnResult(result -> true).wrapOnGiveUp(true).build());
        assertThat(Mode.BLOCKING.call(retrier, work)).isInstanceOf(IllegalStateException.class);
        assertThat(Mode.BLOCKING.call(retrier, work)).isEqualTo("fallback");
        assertThat(closed).hasValue(4);
        assertThat(recorder.calls("p"))
                .extracting(RetryListener.EndEvent::fallback)
                .containsExactly(false, true);
    }

    @Test
    void anAsyncFallbackIsFollowedCancelledAndMayFail() {
        Retrier retrier = Retrier.of(policy.maxAttempts(1).build());
        Work<CompletionStage<String>> work = new Work<>(() -> CompletableFuture.failedStage(refused()));
        work.fallback = () -> CompletableFuture.completedStage("fallback");
        assertThat(retrier.callAsync(work).join()).isEqualTo("fallback");
        CompletableFuture<String> slow = new CompletableFuture<>();
        work.fallback = () -> slow;
        retrier.callAsync(work).cancel(true);
        assertThat(slow).isCancelled();
        work.fallback = () -> null;
        assertThatThrownBy(retrier.callAsync(work)::join).hasMessageContaining("The fallback returned null");
    }

    @Test
    void aCallIsStoredWhenItGivesUpOrMeetsAShutdownButNotAnInterrupt() {
        RetryRuntime runtime = new RetryRuntime(null, () -> CallerContext.NONE);
        RetrySite site = new RetrySite(policy.build(), "m", runtime);
        Work<Object> work = new Work<>(new Script(refused()));
        work.stores = true;
        work.fallback = () -> "fallback";
        assertThat(Mode.BLOCKING.call(site, work)).isNull();
        Thread.currentThread().interrupt();
        assertThat(Mode.BLOCKING.call(site, work)).isInstanceOf(ConnectException.class);
        assertThat(Thread.interrupted()).isTrue();
        runtime.close();
        assertThat(Mode.BLOCKING.call(site, work)).isNull();
        assertThat(recorder.outcomes("p")).containsExactly(Outcome.STORED, Outcome.CANCELLED, Outcome.STORED);
    }

    @Test
    void anObstacleStopsEvenAnIdempotentCall() {
        Work<Object> work = new Work<>(new Script(refused()));
        work.obstacle = "a body that is used up";
        Mode.BLOCKING.call(Retrier.of(policy.idempotent(Idempotent.TRUE).build()), work);
        recorder.assertLastCall("p", Outcome.UNSAFE, 1);
    }

    @ParameterizedTest
    @CsvSource({
        "NONE, true, EXHAUSTED",
        "ACTIVE, true, TRANSACTION",
        "ACTIVE, false, EXHAUSTED",
        "ROLLBACK_ONLY, false, TRANSACTION"
    })
    void aFailureThatSpoilsTheCallersTransactionIsLeftToItsOwner(
            CallerTransaction state, boolean database, Outcome outcome) {
        RetrySite site = (RetrySite) Retrier.of(policy.build());
        Call call = site.newCall(new Script(database ? new SQLException("deadlock", "40P01") : reset()), null);
        call.findTransactionWith(() -> state);
        CompletableFuture<Throwable> delivered = new CompletableFuture<>();
        new AsyncDriver(call, CallerContext.NONE) {
            @Override
            protected void follow(Object source, RunningAttempt running) {}

            @Override
            protected void deliver(Object result, Throwable failure) {
                delivered.complete(failure);
            }

            @Override
            protected void deliverFallback(Object source) {}
        }.start();
        assertThat(delivered.join()).isNotNull();
        assertThat(recorder.outcomes("p")).containsExactly(outcome);
    }

    @Test
    void laterAttemptsAndListenersRunInTheCallersContextAndThreadsEndUpClean() {
        ThreadLocal<String> user = new ThreadLocal<>();
        ExecutorService pool = Executors.newSingleThreadExecutor();
        RetryRuntime runtime = new RetryRuntime(pool, () -> {
            String captured = user.get();
            return () -> {
                String own = user.get();
                user.set(captured);
                return () -> user.set(own);
            };
        });
        List<String> seen = new CopyOnWriteArrayList<>();
        policy.maxAttempts(2).last(() -> seen.add("end " + user.get()));
        user.set("caller");
        CompletableFuture<Object> call = new RetrySite(policy.build(), "m", runtime).callAsync(() -> {
            seen.add("attempt " + user.get());
            return CompletableFuture.supplyAsync(
                    () -> {
                        throw new UncheckedIOException(refused());
                    },
                    CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS));
        });
        assertThatThrownBy(call::join).hasCauseInstanceOf(UncheckedIOException.class);
        assertThat(seen).containsExactly("attempt caller", "attempt caller", "end caller");
        assertThat(CompletableFuture.supplyAsync(user::get, pool).join()).isNull();
        pool.shutdown();
    }
}
