package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.onH2;
import static dev.transientretry.spring.durable.StoredCall.State.DEAD;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.spring.durable.admission.CallsInFlight;
import dev.transientretry.spring.durable.store.ShutdownTime;
import dev.transientretry.spring.durable.store.Storage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

public class ShutdownTest {

    private final Remote remote = new Remote();
    private ApplicationContextRunner app;

    public static void hang(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupt);
        }
    }

    @BeforeEach
    void makeApplication(@TempDir Path folder) {
        app = onH2(folder).withPropertyValues(PARKED).withBean(Mailer.class, remote);
    }

    @Test
    void callsThatWaitInMemoryAreStoredAsTheContextCloses() {
        List<CompletableFuture<Void>> callers = new ArrayList<>();
        app.withPropertyValues("transient-retry.policies.mail.backoff.delay=1h").run(context -> {
            Mailer mailer = context.getBean(Mailer.class);
            IntStream.range(0, 30).forEach(i -> callers.add(onNewThread(() -> mailer.send("call " + i))));
            eventually().until(() -> remote.attempts.size() == 30);
        });
        callers.forEach(CompletableFuture::join);

        app.run(context -> assertThat(calls(context, STORED)).hasSize(30));
    }

    @Test
    void anAttemptThatFailsWellIntoTheShutdownIsStillStored() {
        List<CompletableFuture<Void>> callers = new ArrayList<>();
        app.run(context -> {
            CallsInFlight lastToStop = context.getBean(CallsInFlight.class);
            remote.behave(what -> {
                eventually().pollDelay(ofMillis(10)).during(ofMillis(300)).until(() -> !lastToStop.isRunning());
                throw Remote.outage();
            });
            Mailer mailer = context.getBean(Mailer.class);
            callers.add(onNewThread(() -> mailer.send("slow")));
            eventually().until(() -> remote.attempts.size() == 1);
        });
        callers.forEach(CompletableFuture::join);

        app.run(context -> assertThat(calls(context, STORED)).hasSize(1));
    }

    @Test
    void callsFromInitAndDestroyMethodsAreStored() {
        app.withBean(Bookends.class)
                .run(context -> assertThat(calls(context, STORED)).hasSize(1));
        remote.recover();
        app.run(Apps::drain);

        assertThat(remote.received).containsExactlyInAnyOrder("first", "last");
    }

    @Test
    void aReplayThatAShutdownInterruptsIsNoDeadLetterAndRunsAgainAtTheNextStart() {
        ApplicationContextRunner oneReplay = app.withPropertyValues(
                "transient-retry.policies.later.max-attempts=1", "transient-retry.store.shutdown-timeout=1s");
        oneReplay.run(context -> {
            context.getBean(Mailer.class).send("hello");
            remote.behave(what -> hang(new CountDownLatch(1)));
            context.getBean(StoredCalls.class).replayAll(STORED, "mail");
            eventually().until(() -> remote.attempts.size() == 3);
        });
        remote.recover();

        oneReplay.run(context -> {
            eventually().until(() -> remote.received.contains("hello"));
            assertThat(calls(context, DEAD)).isEmpty();
        });
    }

    @Test
    void aContextThatIsStoppedAndStartedGoesOnReplaying() {
        app.run(context -> {
            context.getBean(Mailer.class).send("hello");
            context.stop();
            context.start();
            remote.recover();
            drain(context);

            assertThat(remote.received).containsExactly("hello");
        });
    }

    @EnableAsync
    static class Queueing {}

    static class Outbox implements Consumer<String> {
        @Autowired
        Mailer mailer;

        @Async
        @Override
        public void accept(String text) {
            mailer.send(text);
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void callsThatAreQueuedAtAShutdownAreStoredWithNoAttempt() {
        AtomicInteger attempts = new AtomicInteger();
        app.withConfiguration(AutoConfigurations.of(TaskExecutionAutoConfiguration.class))
                .withUserConfiguration(Queueing.class)
                .withBean(Outbox.class)
                .withPropertyValues("spring.task.execution.pool.core-size=2")
                .run(context -> {
                    remote.behave(what -> {
                        attempts.incrementAndGet();
                        eventually()
                                .until(() -> context.getSourceApplicationContext(AbstractApplicationContext.class)
                                        .isClosed());
                        throw Remote.outage();
                    });
                    IntStream.range(0, 500)
                            .forEach(i -> context.getBean(Consumer.class).accept("call " + i));
                    eventually().until(() -> attempts.get() == 2);
                });

        assertThat(attempts).hasValueLessThan(10);
        app.run(context -> assertThat(context.getBean(StoredCalls.class).counts())
                .containsEntry("mail", new StoredCalls.Counts(500, 0)));
    }

    @Test
    void aCallThatCannotBeStoredAtAShutdownStillGetsItsAttempt() {
        remote.recover();
        app.withPropertyValues("transient-retry.store.max-payload=2B")
                .withBean(Bookends.class)
                .run(context -> {});

        assertThat(remote.received).containsExactly("first", "last");
    }

    @Test
    void workThatHangsEverywhereHoldsUpAShutdownForOneTimeoutInAll() {
        Semaphore never = new Semaphore(0);
        AtomicReference<ShutdownTime> time = new AtomicReference<>();
        app.withPropertyValues("transient-retry.store.shutdown-timeout=1s").run(context -> {
            time.set(context.getBean(Storage.class).shutdownTime());
            Mailer mailer = context.getBean(Mailer.class);
            mailer.send("replayed");
            remote.behave(what -> never.acquireUninterruptibly());
            context.getBean(StoredCalls.class).replayAll(STORED, "mail");
            CompletableFuture<Void> unused = onNewThread(() -> mailer.send("in memory"));
            eventually().until(() -> never.getQueueLength() == 2);
        });
        never.release(2);

        // What a further waiter would be given: nothing, and no debt of a second timeout.
        time.get()
                .spend(end ->
                        assertThat(Duration.ofNanos(end - System.nanoTime())).isBetween(ofMillis(-900), Duration.ZERO));
    }

    private static CompletableFuture<Void> onNewThread(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    record Bookends(Mailer mailer) implements InitializingBean, DisposableBean {

        @Override
        public void afterPropertiesSet() {
            mailer.send("first");
        }

        @Override
        public void destroy() {
            mailer.send("last");
        }
    }
}
