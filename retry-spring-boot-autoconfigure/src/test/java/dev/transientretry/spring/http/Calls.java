package dev.transientretry.spring.http;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.Backoff;
import dev.transientretry.Retrier;
import dev.transientretry.RetryListener.EndEvent;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Task;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.util.List;
import java.util.function.UnaryOperator;

/** A retrier on virtual time, and how its calls ended. */
final class Calls {

    final VirtualTime time = new VirtualTime();
    final Retrier retrier;
    private final RetryRecorder recorder = new RetryRecorder();

    /** Three attempts, 100 ms apart. */
    Calls() {
        this(policy -> policy);
    }

    Calls(UnaryOperator<RetryPolicy.Builder> settings) {
        retrier = Retrier.of(settings.apply(RetryPolicy.builder()
                        .name("test")
                        .maxAttempts(3)
                        .backoff(Backoff.constant(ofMillis(100)))
                        .clock(time)
                        .listener(recorder))
                .build());
    }

    /** Retries the task, and says how that ended. */
    String run(Task<?, ?> task) {
        Throwable unused = catchThrowable(() -> Results.discard(retrier.call(task)));
        return ending();
    }

    /** The latest call's outcome and its number of attempts, such as "exhausted after 3". */
    String ending() {
        return last().outcome().label() + " after " + last().last().number();
    }

    EndEvent last() {
        List<EndEvent> ends = recorder.calls("test");
        return ends.get(ends.size() - 1);
    }
}
