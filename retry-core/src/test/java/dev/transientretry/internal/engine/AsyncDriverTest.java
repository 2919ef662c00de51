package dev.transientretry.internal.engine;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Outcome;
import dev.transientretry.RetryClock;
import dev.transientretry.RetryPolicy;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a driver outside the core can rely on. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AsyncDriverTest {

    final RetryRecorder recorder = new RetryRecorder();
    final RetryPolicy.Builder policy =
            RetryPolicy.builder().name("p").listener(recorder).clock(new VirtualTime());
    final RetryRuntime runtime = new RetryRuntime(Runnable::run, () -> CallerContext.NONE);

    /** Leaves each attempt open, for the test to end. */
    final class Driver extends AsyncDriver {
        final List<RunningAttempt> legs = new CopyOnWriteArrayList<>();
        final CompletableFuture<Object> delivered = new CompletableFuture<>();
        final Consumer<RunningAttempt> onFollow;
        boolean toldOfCancel;

        Driver(Consumer<RunningAttempt> onFollow) {
            super(site().newCall(() -> "source", null), CallerContext.NONE);
            this.onFollow = onFollow;
        }

        @Override
        protected void follow(Object source, RunningAttempt running) {
            legs.add(running);
            onFollow.accept(running);
        }

        @Override
        protected void deliver(Object result, Throwable failure) {
            delivered.complete(failure != null ? failure : result);
        }

        @Override
        protected void deliverFallback(Object source) {
            delivered.complete(source);
        }

        @Override
        protected void onCancel() {
            toldOfCancel = true;
        }
    }

    RetrySite site() {
        return new RetrySite(policy.build(), "m", runtime);
    }

    Driver started(Consumer<RunningAttempt> onFollow) {
        Driver driver = new Driver(onFollow);
        driver.start();
        return driver;
    }

    @AfterEach
    void close() {
        runtime.close();
    }

    @Test
    void aCancelClosesTheAttemptAndDeliversNothing() {
        Driver driver = started(running -> {});
        assertThat(driver.isCancelled()).isFalse();
        assertThat(driver.legs.get(0).isOpen()).isTrue();
        driver.cancel();
        assertThat(driver.isCancelled()).isTrue();
        assertThat(driver.toldOfCancel).isTrue();
        assertThat(driver.legs.get(0).isOpen()).isFalse();
        assertThat(driver.delivered).isNotDone();
    }

    @Test
    void whatComesAfterACancelIsCancelledOrClosed() {
        Driver driver = started(running -> {});
        driver.cancel();
        List<String> seen = new ArrayList<>();
        driver.legs.get(0).onAbort(() -> seen.add("cancelled"));
        driver.legs.get(0).complete((AutoCloseable) () -> seen.add("closed"), null);
        assertThat(seen).containsExactly("cancelled", "closed");
        assertThat(recorder.outcomes("p")).containsExactly(Outcome.CANCELLED);
    }

    @Test
    void aSourceThatCannotBeFollowedFailsItsAttempt() {
        RuntimeException broken = new IllegalStateException();
        Driver driver = started(running -> {
            throw broken;
        });
        assertThat(driver.delivered).isCompletedWithValue(broken);
    }

    @Test
    void anAttemptThatCannotBeCancelledStillTimesOut() {
        policy.maxAttempts(1).attemptTimeout(ofMillis(20));
        Driver driver = started(running -> running.onAbort(() -> {
            throw new IllegalStateException();
        }));
        assertThat(driver.delivered.join()).isInstanceOf(AttemptTimeoutException.class);
    }

    @Test
    void anAttemptThatEndsInTimeLeavesNoTimer() {
        policy.attemptTimeout(ofMinutes(10));
        ThreadPoolExecutor timer = (ThreadPoolExecutor) runtime.timer;
        Driver driver = started(running -> {});
        assertThat(timer.getQueue()).hasSize(1);
        driver.legs.get(0).complete("ok", null);
        assertThat(site().call(timer.getQueue()::size)).isOne();
        assertThat(timer.getQueue()).isEmpty();
    }

    @Test
    void aCancelDuringTheDecisionStartsNoFurtherAttempt() {
        CompletableFuture<Driver> self = new CompletableFuture<>();
        policy.clock(RetryClock.SYSTEM).backoff(retry -> {
            self.join().cancel();
            return ofMinutes(10);
        });
        self.complete(started(running -> {}));
        self.join().legs.get(0).complete(null, new ConnectException());
        recorder.assertLastCall("p", Outcome.CANCELLED, 1);
    }

    @Test
    void aResultThatNobodyWaitsForIsClosed() {
        AtomicBoolean closed = new AtomicBoolean();
        CompletableFuture<AutoCloseable> source = new CompletableFuture<>();
        CompletableFuture<CompletableFuture<?>> answer = new CompletableFuture<>();
        policy.last(() -> answer.join().cancel(true));
        answer.complete(site().callAsync(() -> source));
        source.complete(() -> closed.set(true));
        assertThat(closed).isTrue();
    }

    @Test
    void aFutureThatHasItsValueIsHandedOnAsItIs() {
        CompletableFuture<String> done = completedFuture("ok");
        RetrySite bare = new RetrySite(RetryPolicy.builder().build(), "m", runtime);
        assertThat((Object) bare.callAsync(() -> done)).isSameAs(done);
        assertThat((Object) bare.callAsync(() -> completedFuture(1))).isExactlyInstanceOf(CompletableFuture.class);
    }

    @Test
    void contextsAreLeftInTheReverseOrderOfEntering() {
        List<String> steps = new ArrayList<>();
        CallerContext outer = () -> {
            steps.add("enter outer");
            return () -> steps.add("leave outer");
        };
        CallerContext inner = () -> {
            steps.add("enter inner");
            return () -> steps.add("leave inner");
        };
        CallerContext.NONE.then(outer).then(inner).overlaidWith("nothing").run(() -> steps.add("work"));
        assertThat(steps).containsExactly("enter outer", "enter inner", "work", "leave inner", "leave outer");
    }
}
