package dev.transientretry.spring.client.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.Apps;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Work that an attempt hands to Boot's executor is evidence until it has ended with no effect. */
class ExecutorsTest {

    @EnableAsync
    static class Mailer {
        @Async
        public CompletableFuture<Object> send(Callable<Object> work) throws Exception {
            return CompletableFuture.completedFuture(work.call());
        }
    }

    private final AtomicInteger runs = new AtomicInteger();

    private void assertOutcome(Outcome expected, int timesRun, boolean awaited, Callable<Object> work) {
        Apps.real(Mailer.class)
                .withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class))
                .run(context -> {
                    RetryRecorder recorder = new RetryRecorder();
                    Retrier retrier = Retrier.of(RetryPolicy.builder()
                            .clock(new VirtualTime())
                            .listener(recorder)
                            .build());
                    Throwable failure = catchThrowable(() -> retrier.call(() -> {
                        CompletableFuture<Object> sent = context.getBean(Mailer.class)
                                .send(() -> {
                                    runs.incrementAndGet();
                                    return work.call();
                                });
                        return awaited ? List.of(sent.join(), Apps.succeedOn(2)) : Apps.succeedOn(2);
                    }));
                    assertThat(recorder.outcomes("default"))
                            .as("after %s", failure)
                            .containsExactly(expected);
                    await().untilAsserted(() -> assertThat(runs).hasValue(timesRun));
                });
    }

    @Test
    void workThatIsStillRunningStopsTheRetry() {
        CountDownLatch never = new CountDownLatch(1);
        assertOutcome(Outcome.UNSAFE, 1, false, () -> never.await(1, TimeUnit.MINUTES));
    }

    @Test
    void workThatHadAnEffectStopsTheRetry() {
        assertOutcome(Outcome.UNSAFE, 1, true, () -> {
            RetryContext.current().recordEffect("a mail");
            return "sent";
        });
    }

    @Test
    void workThatEndedWithNoEffectDoesNot() {
        assertOutcome(Outcome.SUCCESS_AFTER_RETRY, 2, true, () -> "read");
    }
}
