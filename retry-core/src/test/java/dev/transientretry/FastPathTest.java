package dev.transientretry;

import static dev.transientretry.Script.refused;
import static dev.transientretry.Script.reset;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.internal.engine.Monitor;
import dev.transientretry.internal.scope.CurrentAttempt;
import java.io.FileNotFoundException;
import java.net.ConnectException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** With no listener and the real clock, the first attempt runs before the call has any state. It must not show. */
@ParameterizedClass
@EnumSource(Mode.class)
class FastPathTest {

    @org.junit.jupiter.params.Parameter
    Mode mode;

    final RetryPolicy.Builder policy = RetryPolicy.builder().backoff(Backoff.constant(Duration.ZERO));

    @Test
    void theKeyOfTheFirstAttemptIsKept() {
        List<String> seen = new CopyOnWriteArrayList<>();
        mode.call(Retrier.of(policy.build()), () -> {
            seen.add(RetryContext.current().attempt() + RetryContext.current().idempotencyKey());
            assertThat(RetryContext.current().remaining()).isEmpty();
            throw refused();
        });
        String key = seen.get(0).substring(1);
        assertThat(seen).containsExactly(1 + key, 2 + key, 3 + key, 4 + key);
        assertThat(CurrentAttempt.get()).isNull();
    }

    @Test
    void evidenceFromTheFirstAttemptCountsAndDoesNotLeakIntoTheNextCall() {
        Retrier retrier = Retrier.of(policy.build());
        Task<Object, Throwable> sends = () -> {
            RetryContext.current().recordEffect("a message");
            return "sent";
        };
        assertThat(mode.call(retrier, () -> {
                    sends.call();
                    throw new SocketException(
                            "attempt " + RetryContext.current().attempt());
                }))
                .hasToString("java.net.SocketException: attempt 1");
        assertThat(mode.call(retrier, sends)).isEqualTo("sent");
        assertThat(mode.call(retrier, new Script(reset(), "ok"))).isEqualTo("ok");
    }

    @Test
    void theTimeoutIsVisibleAndObeyed() {
        Retrier retrier = Retrier.of(policy.timeout(ofMinutes(10))
                .backoff(Backoff.constant(ofMinutes(11)))
                .build());
        assertThat((Duration) mode.call(
                        retrier, () -> RetryContext.current().remaining().orElseThrow()))
                .isBetween(ofMinutes(9), ofMinutes(10));
        assertThat(mode.call(retrier, new Script(refused(), "ok"))).isInstanceOf(ConnectException.class);
    }

    @Test
    void aTimedMonitorHearsOfAFirstSuccessOnceAndGetsEventsOnlyForTheRest() {
        List<String> heard = new CopyOnWriteArrayList<>();
        Retrier retrier = Retrier.of(policy.listener(new Monitor() {
                    @Override
                    public boolean isTimed() {
                        return true;
                    }

                    @Override
                    public void onFirstSuccess(long nanos) {
                        heard.add(nanos >= 0 && nanos < 60e9 ? "first" : "bad time");
                        throw new IllegalStateException();
                    }

                    @Override
                    public void onWaited(long nanos) {
                        heard.add(nanos >= 0 && nanos < 60e9 ? "wait" : "bad time");
                    }

                    @Override
                    public void onAttempt(AttemptEvent event) {
                        heard.add("attempt");
                    }

                    @Override
                    public void onEnd(EndEvent event) {
                        heard.add("end");
                    }
                })
                .build());
        assertThat(mode.call(retrier, new Script("ok"))).isEqualTo("ok");
        Retrier.of(retrier.policy().toBuilder().build()).run(() -> mode.call(retrier, new Script("nested")));
        mode.call(retrier, new Script(refused(), "ok"));
        assertThat(heard).containsExactly("first", "first", "first", "attempt", "wait", "attempt", "end");
    }

    @Test
    void noSettingIsSkippedForSpeed() {
        AtomicInteger ran = new AtomicInteger();
        RetryPolicy base = policy.build();
        Stream.of(
                        base.toBuilder().first(ran::incrementAndGet),
                        base.toBuilder().last(ran::incrementAndGet),
                        base.toBuilder().retryOnResult(result -> ran.incrementAndGet() < 0),
                        base.toBuilder()
                                .maxAttempts(2)
                                .arbiter(attempt -> ran.incrementAndGet() < 0 ? Verdict.ABORT : Verdict.DONE),
                        base.toBuilder().faultInjector(name -> ran.incrementAndGet() < 0 ? new Exception() : null))
                .forEach(each -> mode.call(Retrier.of(each.build()), new Script("ok")));
        assertThat(ran).hasValue(5);
    }

    @Test
    void checkedExceptionsKeepTheirType() {
        Retrier retrier = Retrier.of(policy.build());
        FileNotFoundException missing = new FileNotFoundException();
        try {
            retrier.run(() -> {
                throw missing;
            });
            throw new AssertionError("nothing was thrown");
        } catch (FileNotFoundException caught) {
            assertThat(caught).isSameAs(missing);
        }
    }
}
