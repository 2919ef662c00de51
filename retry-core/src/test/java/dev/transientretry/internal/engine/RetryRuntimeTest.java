package dev.transientretry.internal.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Backoff;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import java.net.ConnectException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RetryRuntimeTest {

    final RetryRuntime runtime = new RetryRuntime(null, () -> CallerContext.NONE);
    final ThreadPoolExecutor pool = (ThreadPoolExecutor) runtime.waker;

    @AfterEach
    void close() {
        runtime.close();
    }

    CompletableFuture<String> retriedAfter(long millis, Supplier<String> secondAttempt) {
        RetryPolicy policy = RetryPolicy.builder()
                .backoff(Backoff.constant(Duration.ofMillis(millis)))
                .build();
        return new RetrySite(policy, "m", runtime)
                .callAsync(() -> RetryContext.current().attempt() == 1
                        ? failedFuture(new ConnectException())
                        : completedFuture(secondAttempt.get()));
    }

    @Test
    void anAttemptThatBlocksHoldsUpNoOtherEvenAfterIdleThreadsHaveStopped() {
        pool.setKeepAliveTime(10, TimeUnit.MILLISECONDS);
        CompletableFuture<String> later = retriedAfter(400, () -> "later");
        CompletableFuture<String> blocking = retriedAfter(100, later::join);
        assertThat(blocking.join()).isEqualTo("later");
    }

    @Test
    void threadsStopOnceNoCallWaits() throws InterruptedException {
        pool.setKeepAliveTime(10, TimeUnit.MILLISECONDS);
        assertThat(retriedAfter(50, () -> "done").join()).isEqualTo("done");
        while (pool.getPoolSize() > 0) {
            Thread.sleep(5);
        }
        assertThat(retriedAfter(1, () -> "again").join()).isEqualTo("again");
    }
}
