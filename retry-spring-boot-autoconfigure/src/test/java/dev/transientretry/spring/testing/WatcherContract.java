package dev.transientretry.spring.testing;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.VoidTask;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.watch.RetryWatchAutoConfiguration;
import dev.transientretry.spring.watch.Watchers;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.mockito.Mockito;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.dao.CannotAcquireLockException;

/** What holds for every watcher, under the default policy, with effects counted at the server. */
public abstract class WatcherContract {

    /** What the server does with a write. It acts on all but one that it refuses. */
    public enum Server {
        REFUSES,
        ANSWERS,
        HANGS_UP,
        STAYS_SILENT
    }

    private static final AnnotationConfigApplicationContext APPLICATION =
            new AnnotationConfigApplicationContext(RetryWatchAutoConfiguration.class);

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private final RetryRecorder recorder = new RetryRecorder();
    protected final Retrier retrier = Retrier.of(
            RetryPolicy.builder().clock(new VirtualTime()).listener(recorder).build());

    /** Makes one write, and runs {@code afterAnswer} as deep inside the client as an application's code can get. */
    protected abstract void write(Server behaviour, Runnable afterAnswer) throws Exception;

    protected abstract int effects();

    /** A Mockito mock of each type that the library watches, and a spy of each that applications spy on. */
    protected abstract Stream<Object> mocksAndSpies();

    /** The object as it would be if it were a bean. */
    @SuppressWarnings("unchecked")
    public static <T> T watched(T client) {
        return (T) APPLICATION.getAutowireCapableBeanFactory().initializeBean(client, "client");
    }

    protected final <T extends AutoCloseable> T closeAfterwards(T resource) {
        open.push(resource);
        return resource;
    }

    /** The work ends with an exception when its socket is closed. */
    protected static void inBackground(Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work));
        thread.setDaemon(true);
        thread.start();
    }

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable resource : open) {
            resource.close();
        }
    }

    @Test
    void aWriteThatWasRefusedIsRetried() {
        assertOneEffect(
                Outcome.SUCCESS_AFTER_RETRY,
                () -> write(RetryContext.current().attempt() == 1 ? Server.REFUSES : Server.ANSWERS, () -> {}));
    }

    @Test
    void aWriteThatWasAnsweredIsNotRepeatedWhenALaterStepFails() {
        assertOneEffect(Outcome.UNSAFE, () -> {
            write(Server.ANSWERS, () -> {});
            throw Apps.refused();
        });
    }

    @Test
    void aWriteWhoseReplyWasLostIsNotRepeatedEvenIfThatFailureIsCaught() {
        assertOneEffect(Outcome.UNSAFE, () -> {
            assertThatThrownBy(() -> write(Server.HANGS_UP, () -> {}));
            throw Apps.refused();
        });
    }

    static Stream<RuntimeException> failuresThatSayNothingRan() {
        return Stream.of(new CannotAcquireLockException("lock timeout"), Apps.refused());
    }

    @ParameterizedTest
    @MethodSource("failuresThatSayNothingRan")
    void aFailureAfterTheAnswerDoesNotWithdrawTheWrite(RuntimeException failure) {
        assertOneEffect(
                Outcome.UNSAFE,
                () -> write(Server.ANSWERS, () -> {
                    throw failure;
                }));
    }

    @Test
    void aWriteWhoseOutcomeIsNeverLearntIsNotRepeated() {
        assertOneEffect(Outcome.UNSAFE, () -> {
            RetryContext attempt = RetryContext.current();
            inBackground(() -> {
                AttemptBinding.bind(attempt);
                write(Server.STAYS_SILENT, () -> {});
                return null;
            });
            await().pollInterval(ofMillis(5)).until(() -> effects() >= attempt.attempt());
            throw Apps.refused();
        });
    }

    @Test
    void mocksAndSpiesAreLeftAlone() {
        Watchers watchers = APPLICATION.getBean(Watchers.class);
        assertThat(mocksAndSpies().toList()).isNotEmpty().allSatisfy(mock -> {
            assertThat(watchers.postProcessAfterInitialization(mock, "client")).isSameAs(mock);
            Mockito.verifyNoInteractions(mock);
            assertThat(watched(mock)).isSameAs(mock);
        });
    }

    private void assertOneEffect(Outcome outcome, VoidTask<?> work) {
        Throwable failure = catchThrowable(() -> retrier.run(work));

        assertThat(recorder.outcomes("default")).as("after %s", failure).containsExactly(outcome);
        assertThat(effects()).isOne();
    }
}
