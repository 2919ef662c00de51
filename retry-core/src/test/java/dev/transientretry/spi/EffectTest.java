package dev.transientretry.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Idempotent;
import dev.transientretry.Retrier;
import dev.transientretry.RetryClock;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EffectTest {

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
    void evidenceStaysUntilTheLastOfItsKindIsWithdrawn() {
        AttemptScope scope = inside(null);
        Effect first = Effect.begin(scope, "a write", null);
        Effect second = Effect.begin(scope, "a write", null);
        first.refused();
        first.refused();
        assertThat(scope.log().evidence(status -> false)).isEqualTo("a write");
        second.refused();
        assertThat(scope.log().evidence(status -> false)).isNull();
    }

    @Test
    void pastSixtyFourKindsEvidenceLosesItsWordsButStillCounts() {
        AttemptScope scope = inside(null);
        List<Effect> effects = IntStream.rangeClosed(0, 64)
                .mapToObj(i -> Effect.begin(scope, "effect " + i, null))
                .toList();
        effects.subList(0, 64).forEach(Effect::refused);
        assertThat(scope.log().evidence(status -> false)).isEqualTo("an effect");
        effects.get(64).refused();
        assertThat(scope.log().evidence(status -> false)).isNull();
    }

    static Stream<Arguments> histories() {
        Consumer<Effect> refusedConnection = effect -> effect.failed(new UncheckedIOException(new ConnectException()));
        Consumer<Effect> sent = Effect::sent;
        Consumer<Effect> answered = Effect::answered;
        return Stream.of(
                history("its outcome is never learnt", effect -> {}, true),
                history("no connection was made", refusedConnection, false),
                history("its reply was lost", effect -> effect.failed(new SocketTimeoutException()), true),
                history("a lock timeout is thrown", effect -> effect.failed(new SQLException("", "55P03")), true),
                history("it was sent, and a reconnect is refused", sent.andThen(refusedConnection), true),
                history("it was sent, and the server refused it", sent.andThen(Effect::refused), false),
                history(
                        "it was answered, and then sent on",
                        answered.andThen(sent).andThen(Effect::refused),
                        true),
                history(
                        "it was refused, and then got a key",
                        sent.andThen(Effect::refused).andThen(effect -> effect.carries("key")),
                        false),
                history("its transaction was rolled back", inTransaction(Effect.Transaction::rolledBack), false),
                history(
                        "its commit was refused",
                        inTransaction(open -> open.committing().rolledBack()),
                        false),
                history(
                        "a rollback followed its commit",
                        inTransaction(open -> {
                            open.committing();
                            open.rolledBack();
                        }),
                        true));
    }

    static Arguments history(String name, Consumer<Effect> facts, boolean stands) {
        return Arguments.of(Named.of(name, facts), stands);
    }

    static Consumer<Effect> inTransaction(Consumer<Effect.Transaction> end) {
        return effect -> {
            Effect.Transaction transaction = new Effect.Transaction();
            transaction.add(effect);
            end.accept(transaction);
        };
    }

    @ParameterizedTest
    @MethodSource("histories")
    void anEffectIsWithdrawnOnlyOnProofThatItDidNotHappen(Consumer<Effect> facts, boolean stands) {
        AttemptScope outer = inside(null);
        AttemptScope inner = inside(outer);

        facts.accept(Effect.begin(inner, "a write", null));

        assertThat(List.of(inner, outer))
                .extracting(scope -> scope.log().evidence(status -> false))
                .containsOnly(stands ? "a write" : null);
    }

    @Test
    void aTransactionHoldsAnEffectForEachAttemptThatWroteInIt() {
        List<AttemptScope> attempts = List.of(inside(null), inside(null));
        Effect.Transaction transaction = new Effect.Transaction();
        assertThat(transaction.isEmpty()).isTrue();
        attempts.forEach(
                attempt -> IntStream.range(0, 3).forEach(i -> transaction.add(Effect.begin(attempt, "a write", null))));

        assertThat(transaction.isEmpty()).isFalse();
        assertThat(attempts).allMatch(attempt -> attempt.log().evidence(status -> false) != null);
        transaction.rolledBack();
        assertThat(attempts).allMatch(attempt -> attempt.log().evidence(status -> false) == null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyTheVeryFailureThatAWatcherExplainedIsNotTakenForALostWrite(boolean same) {
        List<SQLException> thrown = new ArrayList<>();

        Throwable unused = catchThrowable(() -> Retrier.of(
                        RetryPolicy.builder().clock(new VirtualTime()).build())
                .run(() -> {
                    SQLException lost = new SQLException("lost", "08006");
                    thrown.add(lost);
                    Effect.harmless(AttemptBinding.current()).failed(same ? lost : new SQLException("lost", "08006"));
                    throw new IllegalStateException(lost);
                }));

        assertThat(thrown).hasSize(same ? 4 : 1);
    }

    /** The first attempt's scope, once a call whose first attempt fails in this way has ended. */
    static AttemptScope firstAttempt(RetryPolicy.Builder policy, Throwable failure) {
        List<AttemptScope> scopes = new ArrayList<>();
        Retrier retrier = Retrier.of(policy.clock(new VirtualTime()).build());
        Throwable unused = catchThrowable(() -> retrier.run(() -> {
            scopes.add(CurrentAttempt.get());
            if (scopes.size() == 1) {
                throw failure;
            }
        }));
        return scopes.get(0);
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
        assertThatNoException().isThrownBy(() -> Effect.begin(late, "a POST", late.idempotencyKey()));
        assertThat(late.log().evidence(status -> false)).isNull();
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
            assertThat(late.log().evidence(status -> false)).isEqualTo("a mail");
        }
    }
}
