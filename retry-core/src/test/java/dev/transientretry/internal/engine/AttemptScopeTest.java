package dev.transientretry.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.Idempotent;
import dev.transientretry.Retrier;
import dev.transientretry.RetryClock;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class AttemptScopeTest {

    static AttemptScope inside(AttemptScope parent) {
        return new AttemptScope(parent, null, false, 1, RetryClock.SYSTEM, 0, AttemptScope.NO_LIMIT);
    }

    @Test
    void anAttemptIsInsideItsAncestorsUntilItEnds() {
        AttemptScope outer = inside(null);
        AttemptScope middle = inside(outer);
        AttemptScope inner = inside(middle);
        assertThat(inner.isInside(middle)).isTrue();
        assertThat(inner.isInside(outer)).isTrue();
        assertThat(outer.isInside(inner)).isFalse();
        assertThat(inner.isInside(inside(outer))).isFalse();
        inner.end();
        assertThat(inner.isInside(outer)).isFalse();
    }

    @Test
    void evidenceStaysUntilTheLastOfItsKindIsRetracted() {
        AttemptScope frame = inside(null);
        Effect first = frame.beginEffect("a write", null);
        Effect second = frame.beginEffect("a write", null);
        first.retract();
        first.retract();
        assertThat(frame.traces().evidence()).isEqualTo("a write");
        second.retract();
        assertThat(frame.traces().evidence()).isNull();
    }

    @Test
    void pastSixtyFourKindsEvidenceLosesItsWordsButStillCounts() {
        AttemptScope frame = inside(null);
        List<Effect> effects = IntStream.rangeClosed(0, 64)
                .mapToObj(i -> frame.beginEffect("effect " + i, null))
                .toList();
        effects.subList(0, 64).forEach(Effect::retract);
        assertThat(frame.traces().evidence()).isEqualTo("an effect");
        effects.get(64).retract();
        assertThat(frame.traces().evidence()).isNull();
    }

    @Test
    void onlyTheVeryFailureOrResponseThatAWatcherSawCountsAsWatched() {
        AttemptScope frame = inside(null);
        IOException failure = new IOException();
        Object response = new Object();
        frame.watched(failure);
        frame.watched(response);
        EffectLog traces = frame.traces();
        assertThat(traces.hasWatched(finding(new IllegalStateException(), failure), null))
                .isTrue();
        assertThat(traces.hasWatched(finding(), response)).isTrue();
        assertThat(traces.hasWatched(finding(new IOException()), null)).isFalse();
        assertThat(traces.hasWatched(finding(), new Object())).isFalse();
    }

    /** The first attempt's frame, once a call whose first attempt fails in this way has ended. */
    static AttemptScope firstAttempt(RetryPolicy.Builder policy, Throwable failure) {
        List<AttemptScope> frames = new ArrayList<>();
        Retrier retrier = Retrier.of(policy.clock(new VirtualTime()).build());
        Throwable unused = catchThrowable(() -> retrier.run(() -> {
            frames.add(CurrentAttempt.current());
            if (frames.size() == 1) {
                throw failure;
            }
        }));
        return frames.get(0);
    }

    static List<Throwable> timeouts() {
        return List.of(
                new CompletionException(new TimeoutException()), new AttemptTimeoutException(1, Duration.ofSeconds(1)));
    }

    @ParameterizedTest
    @MethodSource("timeouts")
    void anAttemptThatTimedOutAndWasRetriedMayBeginNoEffectButAKeyedOne(Throwable timeout) {
        AttemptScope late = firstAttempt(RetryPolicy.builder(), timeout);
        assertThatThrownBy(() -> late.recordEffect("a mail"))
                .isInstanceOf(CancellationException.class)
                .hasMessageContaining("a mail");
        assertThatNoException().isThrownBy(() -> late.beginEffect("a POST", late.idempotencyKey()));
        assertThat(late.traces().evidence()).isNull();
    }

    @ParameterizedTest
    @EnumSource(
            value = Idempotent.class,
            names = {"AUTO", "FALSE"})
    void aCallNestedInSuchAnAttemptIsRefusedToo(Idempotent idempotent) {
        List<String> effects = new ArrayList<>();
        Retrier nested = Retrier.of(RetryPolicy.builder().idempotent(idempotent).build());
        AttemptScope previous = CurrentAttempt.bind(firstAttempt(RetryPolicy.builder(), new TimeoutException()));
        Throwable refusal = catchThrowable(() -> nested.run(() -> {
            if (idempotent == Idempotent.AUTO) {
                RetryContext.current().recordEffect("a mail");
            }
            effects.add("sent");
        }));
        CurrentAttempt.bind(previous);
        assertThat(refusal).isInstanceOf(CancellationException.class);
        assertThat(effects).isEmpty();
    }

    @Test
    void lateWorkGoesOnIfItsAttemptWasNotRetriedOrDidNotTimeOutOrIsIdempotent() {
        for (AttemptScope late : List.of(
                firstAttempt(RetryPolicy.builder().maxAttempts(1), new TimeoutException()),
                firstAttempt(RetryPolicy.builder(), new IOException()),
                firstAttempt(RetryPolicy.builder().idempotent(Idempotent.TRUE), new TimeoutException()))) {
            late.recordEffect("a mail");
            assertThat(late.traces().evidence()).isEqualTo("a mail");
        }
    }

    static Classification finding(Throwable... chain) {
        return new Classification(Fault.maybeExecuted(), null, List.of(chain));
    }
}
