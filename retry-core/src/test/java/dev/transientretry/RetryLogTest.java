package dev.transientretry;

import static dev.transientretry.Script.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetryLog;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RetryLogTest {

    final Logger logger = Logger.getLogger("dev.transientretry");
    final List<String> lines = new CopyOnWriteArrayList<>();
    final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord line) {
            lines.add(line.getLevel() + " " + line.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };
    final RetryRuntime runtime = new RetryRuntime(null, () -> CallerContext.NONE);
    final RetryPolicy.Builder policy = RetryPolicy.builder()
            .name("p")
            .maxAttempts(2)
            .backoff(Backoff.constant(Duration.ZERO))
            .budget(null)
            .listener(new RetryLog(runtime));

    Object call(Object... steps) {
        return Mode.BLOCKING.call(new RetrySite(policy.build(), "Shop.pay", runtime), new Script(steps));
    }

    @BeforeEach
    void listen() {
        logger.addHandler(handler);
    }

    @AfterEach
    void stop() {
        runtime.close();
        logger.removeHandler(handler);
        logger.setLevel(null);
    }

    @Test
    void aRetryIsLoggedAtDebugOnly() {
        call(refused(), "ok");
        assertThat(lines).isEmpty();
        logger.setLevel(Level.FINE);
        call(refused(), "ok");
        assertThat(lines)
                .containsExactly(
                        "FINE Shop.pay (policy p): attempt 1 ended in java.net.ConnectException; retrying in 0 ms");
    }

    @Test
    void aHundredThousandGiveUpsMakeAHandfulOfLinesThatCountThemAll() {
        IOException failure = new ConnectException("http://host/?token=secret");
        RetrySite site = new RetrySite(policy.build(), "Shop.pay", runtime);
        Script work = new Script(failure);
        IntStream.range(0, 100_000).forEach(i -> Mode.BLOCKING.call(site, work));
        runtime.close();
        assertThat(lines.get(0))
                .isEqualTo(
                        "WARNING Shop.pay (policy p) gave up (exhausted) after 2 attempt(s); the last: java.net.ConnectException.");
        assertThat(lines).hasSizeLessThan(10);
        assertThat(lines.stream()
                        .mapToInt(
                                line -> line.contains("more times") ? Integer.parseInt(line.replaceAll("\\D", "")) : 1)
                        .sum())
                .isEqualTo(100_000);
    }

    @Test
    void anUnsafeGiveUpSaysWhatWasSeenOnOneLineAndWhatToDo() {
        call((Task<Object, Throwable>) () -> {
            RetryContext.current().recordEffect("a mail\nforged line");
            throw refused();
        });
        runtime.close();
        assertThat(lines)
                .singleElement()
                .asString()
                .containsSubsequence(
                        "gave up (unsafe)",
                        "Seen: a mail forged line",
                        "Steps.once",
                        "Steps.repeatable",
                        "idempotent: true only if");
    }

    @Test
    void eachUnrecognisedTypeGetsOneHintWhichWarnsOfRetryOn() {
        call(new FileNotFoundException());
        call(new IllegalStateException("secret"));
        call(new IllegalStateException());
        call(new IllegalArgumentException());

        assertThat(lines)
                .hasSize(2)
                .allSatisfy(line -> assertThat(line)
                        .startsWith("INFO")
                        .containsSubsequence("FaultClassifier", "retry-on runs the method again even if")
                        .doesNotContain("secret"));
        assertThat(lines.get(1)).contains("java.lang.IllegalArgumentException");
    }

    @Test
    void aBrokenHookIsReportedOnce() {
        policy.last(new Runnable() {
            @Override
            public void run() {
                throw new IllegalStateException("secret");
            }
        });
        call("ok");
        call("ok");
        assertThat(lines)
                .singleElement()
                .asString()
                .contains("threw java.lang.IllegalStateException")
                .doesNotContain("secret");
    }
}
