package dev.transientretry;

import static dev.transientretry.Script.refused;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Mode.class)
class BreakerTest {

    @org.junit.jupiter.params.Parameter
    Mode mode;

    final VirtualTime time = new VirtualTime();
    final RetryRecorder recorder = new RetryRecorder();
    final RetryPolicy.Builder policy = RetryPolicy.builder()
            .name("p")
            .clock(time)
            .listener(recorder)
            .backoff(Backoff.constant(Duration.ZERO))
            .breaker(new Breaker(0.5, 4, ofSeconds(10), ofSeconds(5)));

    RetrySite site() {
        return (RetrySite) Retrier.of(policy.build());
    }

    void call(RetrySite site, int times, Object... steps) {
        for (int i = 0; i < times; i++) {
            mode.call(site, new Script(steps));
        }
    }

    RetrySite opened() {
        RetrySite site = site();
        call(site, 4, refused());
        assertThat(site.openBreakers()).hasSize(1);
        return site;
    }

    @Test
    void itOpensAtTheRatioAndThenMakesNoAttempt() {
        RetrySite site = site();
        call(site, 5, "ok");
        call(site, 4, refused());
        assertThat(site.openBreakers()).isEmpty();
        call(site, 1, refused());

        Script work = new Script("ok");
        assertThat(mode.call(site, work)).isInstanceOf(CircuitOpenException.class);
        assertThat(work.runs()).isZero();
        recorder.assertLastCall("p", Outcome.OPEN, 0);
    }

    @Test
    void successesOnTheFastPathCount() {
        RetrySite site = (RetrySite) Retrier.of(RetryPolicy.builder()
                .maxAttempts(1)
                .breaker(new Breaker(0.5, 4, ofDays(1), ofDays(1)))
                .build());
        call(site, 9, "ok");
        call(site, 8, refused());
        assertThat(site.openBreakers()).isEmpty();
        call(site, 1, refused());
        assertThat(mode.call(site, new Script("ok"))).isInstanceOf(CircuitOpenException.class);
    }

    @Test
    void businessFailuresPollingAndSavedCallsNeverOpenIt() {
        policy.retryOnResult("pending"::equals);
        for (Object[] steps :
                new Object[][] {{new IllegalStateException()}, {"pending"}, {refused(), refused(), "ok"}}) {
            RetrySite site = site();
            call(site, 50, steps);
            assertThat(site.openBreakers()).isEmpty();
        }
    }

    @Test
    void callsBeforeTheWindowAreForgotten() {
        RetrySite site = site();
        call(site, 3, refused());
        time.advance(ofSeconds(10));
        call(site, 3, refused());
        assertThat(site.openBreakers()).isEmpty();
    }

    @Test
    void afterEachPauseOneAttemptProbesAndASuccessClosesIt() {
        RetrySite site = opened();
        Script down = new Script(refused());
        for (int second = 0; second < 15; second++) {
            time.advance(ofSeconds(1));
            mode.call(site, down);
            mode.call(site, down);
        }
        assertThat(down.runs()).isEqualTo(3);

        time.advance(ofSeconds(5));
        call(site, 1, "ok");
        call(site, 3, refused());
        recorder.assertLastCall("p", Outcome.EXHAUSTED, 4);
    }

    @Test
    void aProbeThatShowsNothingHandsOnToTheNextCall() {
        RetrySite site = opened();
        time.advance(ofSeconds(5));

        call(site, 1, new IllegalArgumentException());
        assertThat(site.openBreakers()).hasSize(1);
        assertThat(mode.call(site, new Script("ok"))).isEqualTo("ok");
        assertThat(site.openBreakers()).isEmpty();
    }

    @Test
    void aProbeThatHangsHoldsUpNoOtherAndOldCallsChangeNothing() {
        RetrySite site = site();
        CompletableFuture<String> oldFailure = new CompletableFuture<>();
        CompletableFuture<String> oldSuccess = new CompletableFuture<>();
        List<CompletableFuture<String>> old =
                Stream.generate(() -> site.callAsync(() -> oldFailure)).limit(9).toList();
        CompletableFuture<String> unused = site.callAsync(() -> oldSuccess);
        call(site, 4, refused());
        oldSuccess.complete("late");
        assertThat(site.openBreakers()).hasSize(1);

        time.advance(ofSeconds(5));
        assertThat(site.callAsync(CompletableFuture<String>::new)).isNotDone();
        time.advance(ofSeconds(5));
        call(site, 1, "ok");
        oldFailure.completeExceptionally(refused());

        assertThat(old).allSatisfy(each -> assertThatThrownBy(each::join).hasCauseInstanceOf(ConnectException.class));
        assertThat(site.openBreakers()).isEmpty();
    }

    @Test
    void aCallThatIsUnderWayStopsRetryingAndKeepsItsOwnFailure() {
        RetrySite site = site();
        IOException own = refused();

        Object end = mode.call(site, () -> {
            call(site, 4, refused());
            throw own;
        });

        assertThat(end).isSameAs(own);
        recorder.assertLastCall("p", Outcome.OPEN, 1);
    }

    @Test
    void anOuterRetryDoesNotMultiplyAnInnerOpen() {
        RetrySite inner = opened();
        Retrier outer = Retrier.of(policy.name("outer")
                .breaker(null)
                .retryOn(RuntimeException.class)
                .build());

        mode.call(outer, () -> {
            throw new IllegalStateException((Throwable) mode.call(inner, new Script("ok")));
        });

        recorder.assertLastCall("outer", Outcome.NESTED, 1);
    }

    @Test
    void itKeepsItsStateThroughAReloadThatLeavesItAlone() {
        RetrySite site = opened();
        site.update(policy.maxAttempts(9).build());
        assertThat(site.openBreakers()).hasSize(1);
        site.update(policy.breaker(null).build());
        assertThat(mode.call(site, new Script("ok"))).isEqualTo("ok");
    }

    @Test
    void ofManyThreadsOnlyOneProbes() {
        RetrySite site = opened();
        time.advance(ofSeconds(5));
        Script down = new Script(refused());

        IntStream.range(0, 500).parallel().forEach(i -> mode.call(site, down));

        assertThat(down.runs()).isOne();
    }
}
