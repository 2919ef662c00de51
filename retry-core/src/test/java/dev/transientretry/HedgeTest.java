package dev.transientretry;

import static dev.transientretry.Script.refused;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.test.RetryRecorder;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HedgeTest {

    static final class Answer implements AutoCloseable {
        final AtomicInteger closed = new AtomicInteger();

        @Override
        public void close() {
            closed.incrementAndGet();
        }
    }

    final RetryRecorder recorder = new RetryRecorder();
    final RetryPolicy.Builder policy = RetryPolicy.builder()
            .name("p")
            .listener(recorder)
            .idempotent(Idempotent.TRUE)
            .backoff(Backoff.constant(Duration.ZERO))
            .hedge(Hedge.after(ofMillis(1)));
    final BlockingQueue<CompletableFuture<Object>> copies = new LinkedBlockingQueue<>();

    CompletableFuture<Object> call(Retrier retrier) {
        return retrier.callAsync(() -> {
            CompletableFuture<Object> copy = new CompletableFuture<>();
            copies.add(copy);
            return copy;
        });
    }

    CompletableFuture<Object> call() {
        return call(Retrier.of(policy.build()));
    }

    /** The next copy, once the race is listening to it. */
    CompletableFuture<Object> next() throws InterruptedException {
        CompletableFuture<Object> copy = copies.take();
        while (copy.getNumberOfDependents() == 0 && !copy.isDone()) {
            Thread.onSpinWait();
        }
        return copy;
    }

    @Test
    void theFirstSuccessWinsAndTheLosersAreCancelled() throws Exception {
        policy.hedge(new Hedge(ofMillis(1), 2));
        CompletableFuture<Object> answer = call();
        List<CompletableFuture<Object>> three = List.of(next(), next(), next());

        three.get(1).complete("second");

        assertThat(answer.get()).isEqualTo("second");
        assertThat(List.of(three.get(0), three.get(2))).allMatch(CompletableFuture::isCancelled);
        recorder.assertLastCall("p", Outcome.SUCCESS, 1);
    }

    @Test
    void aYoungerCopysRefusalDoesNotBeatTheOldersSuccess() throws Exception {
        CompletableFuture<Object> answer = call();
        CompletableFuture<Object> first = next();

        next().completeExceptionally(new IllegalStateException("already deleted"));
        first.complete("deleted");

        assertThat(answer.get()).isEqualTo("deleted");
    }

    @Test
    void theOldestCopysPermanentFailureEndsTheCall() throws Exception {
        CompletableFuture<Object> answer = call();
        CompletableFuture<Object> first = next();
        CompletableFuture<Object> second = next();

        first.completeExceptionally(new IllegalStateException());

        assertThatThrownBy(answer::get).hasCauseInstanceOf(IllegalStateException.class);
        assertThat(second).isCancelled();
    }

    @Test
    void aRejectedResultDoesNotWinAndWhenAllCopiesFailTheAttemptIsRetried() throws Exception {
        policy.retryOnResult(Answer.class::isInstance);
        CompletableFuture<Object> answer = call();
        CompletableFuture<Object> first = next();
        CompletableFuture<Object> second = next();
        Answer rejected = new Answer();

        first.complete(rejected);
        second.completeExceptionally(refused());
        next().complete("ok");

        assertThat(answer.get()).isEqualTo("ok");
        assertThat(rejected.closed).hasValue(1);
        recorder.assertLastCall("p", Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aHedgeKeepsItsToken() throws Exception {
        RetrySite site =
                (RetrySite) Retrier.of(policy.budget(new Budget(5, 0, 0)).build());
        CompletableFuture<Object> answer = call(site);
        CompletableFuture<Object> unused = next();
        next().complete("ok");

        assertThat(answer.get()).isEqualTo("ok");
        assertThat(site.budgetRemaining()).isEqualTo(4);
    }

    @Test
    void copiesThatShareOneResultLeaveItOpen() throws Exception {
        CompletableFuture<Answer> shared = new CompletableFuture<>();
        CompletableFuture<Answer> answer = Retrier.of(policy.build()).callAsync(() -> shared);
        while (shared.getNumberOfDependents() < 2) {
            Thread.onSpinWait();
        }

        shared.complete(new Answer());

        assertThat(answer.get().closed).hasValue(0);
    }

    @Test
    void aBlockingLoserIsInterruptedAndItsLateResultClosed() throws Exception {
        Queue<String> keys = new ConcurrentLinkedQueue<>();
        AtomicInteger started = new AtomicInteger();
        CompletableFuture<String> closed = new CompletableFuture<>();

        Object answer = Retrier.of(policy.onTimeout(OnTimeout.ABANDON).build()).call(() -> {
            keys.add(RetryContext.current().idempotencyKey());
            if (started.incrementAndGet() == 2) {
                return "second";
            }
            assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
            return (AutoCloseable) () -> closed.complete("closed");
        });

        assertThat(answer).isEqualTo("second");
        assertThat(closed.get()).isEqualTo("closed");
        assertThat(keys).hasSize(2).containsOnly(keys.peek());
    }

    @Test
    void aStepThatMustRunOnceIsRefused() {
        assertThat(Mode.FUTURE
                        .call(Retrier.of(policy.build()), () -> Steps.once("charge", () -> 1))
                        .toString())
                .contains("cannot be used in a hedged call");
    }

    @Test
    void racesOfWinnerLoserTimeoutAndCancelEndEachCallOnceAndLeakNothing() throws Exception {
        int calls = 3000;
        Random random = new Random(14);
        ScheduledExecutorService server = Executors.newScheduledThreadPool(3);
        Queue<Answer> made = new ConcurrentLinkedQueue<>();
        Set<Object> delivered = ConcurrentHashMap.newKeySet();
        AtomicInteger ends = new AtomicInteger();

        Retrier retrier = Retrier.of(policy.hedge(new Hedge(Duration.ofNanos(300_000), 2))
                .attemptTimeout(ofMillis(1))
                .budget(null)
                .last(ends::incrementAndGet)
                .build());

        for (int i = 0; i < calls; i++) {
            CompletableFuture<Answer> answer = retrier.callAsync(() -> {
                // Like a response that is already on its way, it cannot be cancelled.
                CompletableFuture<Answer> copy = new CompletableFuture<>();

                Future<?> unused = server.schedule(
                        () -> {
                            if (random.nextInt(4) == 0) {
                                copy.completeExceptionally(refused());
                            } else {
                                Answer response = new Answer();
                                made.add(response);
                                copy.complete(response);
                            }
                        },
                        random.nextInt(1200),
                        TimeUnit.MICROSECONDS);
                return copy.minimalCompletionStage();
            });
            if (i % 3 == 0) {
                Future<?> unused =
                        server.schedule(() -> answer.cancel(true), random.nextInt(1200), TimeUnit.MICROSECONDS);
            }
            CompletableFuture<?> done = answer.thenAccept(delivered::add).exceptionally(failure -> null);
            if (i % 8 == 0 || i == calls - 1) {
                done.join();
            }
        }
        while (ends.get() < calls
                || made.stream().anyMatch(response -> response.closed.get() == 0 && !delivered.contains(response))) {
            Thread.sleep(10);
        }
        server.shutdown();

        assertThat(server.awaitTermination(30, TimeUnit.SECONDS)).isTrue();
        assertThat(made)
                .allSatisfy(response -> assertThat(response.closed).hasValue(delivered.contains(response) ? 0 : 1));
        assertThat(ends).hasValue(calls);
        assertThat(made.size()).isGreaterThan(delivered.size());
    }
}
