package dev.transientretry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StepsTest {

    private final RetryRecorder recorder = new RetryRecorder();
    private final Retrier retrier = Retrier.of(
            RetryPolicy.builder().clock(new VirtualTime()).listener(recorder).build());
    private final AtomicInteger runs = new AtomicInteger();

    private static void failFirstAttempt() throws ConnectException {
        if (RetryContext.current().attempt() == 1) {
            throw new ConnectException();
        }
    }

    private int charge() {
        RetryContext.current().recordEffect("a charge");
        return runs.incrementAndGet();
    }

    private void assertEnded(Outcome outcome, int timesRun) {
        assertThat(recorder.outcomes("default")).containsExactly(outcome);
        assertThat(runs).hasValue(timesRun);
    }

    @ParameterizedTest
    @EnumSource
    void aLaterAttemptGetsTheResultWithoutRunningTheWork(Mode mode) {
        Object result = mode.call(retrier, () -> {
            int receipt = Steps.once("charge", this::charge);
            failFirstAttempt();
            return receipt;
        });
        assertThat(result).isEqualTo(1);
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 1);
    }

    @ParameterizedTest
    @EnumSource
    void aStepThatWasRefusedRunsAgain(Mode mode) {
        mode.call(retrier, () -> {
            Steps.once("charge", StepsTest::failFirstAttempt);
            return charge();
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 1);
    }

    @ParameterizedTest
    @EnumSource
    void aStepThatMayHaveRunIsNotRepeatedEvenIfItsFailureIsCaught(Mode mode) {
        mode.call(retrier, () -> {
            assertThatThrownBy(() -> Steps.once("charge", () -> {
                        runs.incrementAndGet();
                        throw new SocketTimeoutException("Read timed out");
                    }))
                    .isInstanceOf(SocketTimeoutException.class);
            throw new ConnectException();
        });
        assertEnded(Outcome.UNSAFE, 1);
    }

    @ParameterizedTest
    @EnumSource
    void aNameUsedTwiceRunsTwiceAndStopsTheRetry(Mode mode) {
        mode.call(retrier, () -> {
            Steps.once("charge", runs::incrementAndGet);
            Steps.once("charge", runs::incrementAndGet);
            throw new ConnectException();
        });
        assertEnded(Outcome.UNSAFE, 2);
    }

    @Test
    void aLoopGoesOnWhereItFailed() throws Exception {
        List<Integer> sent = new ArrayList<>();
        retrier.run(() -> {
            for (int item : List.of(1, 2, 3)) {
                Steps.once("item " + item, () -> {
                    if (item == 3) {
                        failFirstAttempt();
                    }
                    sent.add(item);
                });
            }
        });
        assertThat(sent).containsExactly(1, 2, 3);
    }

    @Test
    void eachCallHasStepsOfItsOwn() {
        assertThat(Stream.of(1, 2).map(n -> retrier.call(() -> Steps.once("charge", this::charge))))
                .containsExactly(1, 2);
    }

    @Test
    void outsideACallTheWorkJustRuns() {
        Steps.once("charge", runs::incrementAndGet);
        Steps.once("charge", runs::incrementAndGet);
        assertThat(Steps.repeatable(runs::incrementAndGet)).isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource
    void nothingInRepeatableWorkIsEvidence(Mode mode) {
        mode.call(retrier, () -> {
            Steps.repeatable(this::charge);
            failFirstAttempt();
            return "done";
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aFinishedStepIsEvidenceForTheCallAround() {
        Retrier inner = Retrier.of(RetryPolicy.builder().build());
        Mode.BLOCKING.call(retrier, () -> {
            inner.call(() -> Steps.once("charge", runs::incrementAndGet));
            throw new ConnectException();
        });
        assertEnded(Outcome.UNSAFE, 1);
    }

    @Test
    void stepsChainedToAFutureAreRemembered() {
        Executor later = CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS);
        Supplier<CompletableFuture<Integer>> send = () -> CompletableFuture.supplyAsync(runs::incrementAndGet, later);
        int last = retrier.callAsync(() -> Steps.once("first", send::get)
                        .thenCompose(first -> Steps.once("second", send::get))
                        .thenCompose(second -> RetryContext.current().attempt() == 1
                                ? CompletableFuture.<Integer>failedFuture(new ConnectException())
                                : CompletableFuture.completedFuture(second)))
                .join();
        assertThat(last).isEqualTo(2);
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aFutureThatHasNotCompletedStopsTheRetry() {
        Mode.FUTURE.call(retrier, () -> {
            CompletableFuture<Object> unused = Steps.once("charge", () -> {
                runs.incrementAndGet();
                return new CompletableFuture<>();
            });
            throw new ConnectException();
        });
        assertEnded(Outcome.UNSAFE, 1);
    }

    @Test
    void aPublisherIsRefusedWithTheRemedy() {
        assertThatThrownBy(() -> retrier.call(() -> Steps.once("charge", () -> new SubmissionPublisher<String>())))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("Return a CompletionStage");
    }
}
