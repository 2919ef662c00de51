package dev.transientretry.spring.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Outcome;
import dev.transientretry.RetryContext;
import dev.transientretry.VoidTask;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.AutoConfigureTransientRetry;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds for every library under the default policy, in a Boot context, with effects counted at the server. */
@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StackContract {

    /** The application's bean. Its code is scanned like any other. */
    abstract static class Client {

        /** What is written to. The server refuses the name {@code wrong} for good. */
        abstract void write(String target) throws Exception;

        @TransientRetry(fallback = "instead")
        public String run(String target, VoidTask<Exception> before, VoidTask<Exception> after) throws Exception {
            before.run();
            write(target);
            after.run();
            return "done";
        }

        @TransientRetry(fallback = "instead")
        public String any(VoidTask<Exception> work) throws Exception {
            work.run();
            return "done";
        }

        String instead(String target, VoidTask<Exception> before, VoidTask<Exception> after) {
            return "fallback";
        }

        String instead(VoidTask<Exception> work) {
            return "fallback";
        }
    }

    private static final AtomicInteger TARGETS = new AtomicInteger();

    private final Deque<AutoCloseable> servers = new ArrayDeque<>();

    ConfigurableApplicationContext context;
    Client client;

    /** A topic, queue or key that no other test has used. */
    String target;

    /** Starts what this test needs, and describes the application. */
    abstract SpringApplicationBuilder application() throws Exception;

    /** Turns on or off a fault that the server, or the lack of one, keeps a write from. */
    abstract void refuse(boolean forNow) throws Exception;

    /** The server acts on the next write, and its answer does not come. */
    abstract void loseReply() throws Exception;

    abstract int effects() throws Exception;

    /** Whether the write is in a step, so that a later failure is retried around it. */
    boolean inAStep() {
        return false;
    }

    static SpringApplicationBuilder with(Class<?> client, Class<?>... autoConfigurations) {
        return new SpringApplicationBuilder(Retrying.class, VirtualTime.class, RetryRecorder.class, client)
                .sources(org.springframework.boot.context.annotation.Configurations.getClasses(
                        AutoConfigurations.of(autoConfigurations)))
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF);
    }

    @AutoConfigureTransientRetry
    static class Retrying {}

    final <T extends AutoCloseable> T untilTheEnd(T server) {
        servers.push(server);
        return server;
    }

    final RetryRecorder recorder() {
        return context.getBean(RetryRecorder.class);
    }

    final void assertEnded(Outcome outcome, int attempts) {
        recorder().assertLastCall("default", outcome, attempts);
    }

    final void assertEffects(int count) {
        org.awaitility.Awaitility.await()
                .pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(effects()).isEqualTo(count));
    }

    static boolean isFirstAttempt() {
        return RetryContext.current().attempt() == 1;
    }

    static void failOnce() {
        Apps.succeedOn(2);
    }

    @BeforeEach
    final void startApplication() throws Exception {
        target = "target" + TARGETS.incrementAndGet();
        context = application().run();
        client = context.getBean(Client.class);
    }

    @AfterEach
    final void stopApplication() {
        if (context != null) {
            context.close();
        }
    }

    @AfterAll
    final void stopServers() throws Exception {
        while (!servers.isEmpty()) {
            servers.pop().close();
        }
    }

    @Test
    void aPassingFaultIsRetriedAndReachesTheFallbackIfItLasts() throws Exception {
        refuse(true);
        try {
            assertThat(client.run(target, () -> {}, () -> {})).isEqualTo("fallback");
            assertEnded(Outcome.EXHAUSTED, 4);
            assertThat(client.run(
                            target,
                            () -> {
                                if (!isFirstAttempt()) {
                                    refuse(false);
                                }
                            },
                            () -> {}))
                    .isEqualTo("done");
        } finally {
            refuse(false);
        }

        assertThat(recorder().outcomes("default")).endsWith(Outcome.SUCCESS_AFTER_RETRY);
        assertEffects(1);
    }

    @Test
    void aPermanentFaultGetsOneAttempt() {
        assertThatThrownBy(() -> client.run("wrong", () -> {}, () -> {}));

        assertEnded(Outcome.PERMANENT, 1);
    }

    @Test
    void aWriteWhoseReplyIsLostIsNotRepeated() throws Exception {
        client.write(target);
        assertEffects(1);

        assertThat(client.run(target, this::loseReply, () -> {})).isEqualTo("fallback");

        assertEnded(Outcome.UNSAFE, 1);
        assertEffects(2);
    }

    @Test
    void aWriteIsNotRepeatedWhenALaterStepFails() throws Exception {
        client.run(target, () -> {}, StackContract::failOnce);

        assertEnded(inAStep() ? Outcome.SUCCESS_AFTER_RETRY : Outcome.UNSAFE, inAStep() ? 2 : 1);
        assertEffects(1);
    }

    /** A write in a transaction is run again if that is rolled back, and not once it has committed. */
    final void assertTransactionsAreSeen(PlatformTransactionManager manager) throws Exception {
        TransactionTemplate transaction = new TransactionTemplate(manager);
        Runnable write = () -> assertThatCode(() -> client.write(target)).doesNotThrowAnyException();

        client.any(() -> transaction.executeWithoutResult(status -> {
            write.run();
            failOnce();
        }));
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertEffects(1);

        client.any(() -> {
            transaction.executeWithoutResult(status -> write.run());
            failOnce();
        });
        assertEnded(Outcome.UNSAFE, 1);
        assertEffects(2);
    }
}
