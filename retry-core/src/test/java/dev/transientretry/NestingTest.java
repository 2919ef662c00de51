package dev.transientretry;

import static dev.transientretry.Script.refused;
import static dev.transientretry.Script.reset;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.spi.Effect;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.net.ConnectException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NestingTest {

    final VirtualTime time = new VirtualTime();
    final RetryRecorder recorder = new RetryRecorder();

    RetryPolicy.Builder policy(String name) {
        return RetryPolicy.builder()
                .name(name)
                .maxAttempts(3)
                .clock(time)
                .listener(recorder)
                .jitter(Jitter.NONE);
    }

    static Task<Object, Throwable> in(RetryPolicy.Builder policy, Task<Object, Throwable> task) {
        return () -> Retrier.of(policy.build()).call(task);
    }

    static void fails(org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
        assertThat(catchThrowable(call)).isNotNull();
    }

    static Task<Object, Throwable> then(Task<Object, Throwable> first, Throwable failure) {
        return () -> {
            first.call();
            throw failure;
        };
    }

    static Task<Object, Throwable> post(Supplier<String> key) {
        return () -> Effect.begin(RetryContext.current(), "a POST", key.get());
    }

    @Test
    void threeLayersOfThreeAttemptsMakeThreeCallsEvenThroughWrappers() {
        Script work = new Script(refused());
        Task<Object, Throwable> wrapping = () -> {
            throw new IllegalStateException(catchThrowable(in(policy("inner").wrapOnGiveUp(true), work)::call));
        };
        assertThatThrownBy(in(policy("outer"), in(policy("middle"), wrapping))::call)
                .hasRootCauseInstanceOf(ConnectException.class);
        assertThat(work.runs()).isEqualTo(3);
        recorder.assertLastCall("middle", Outcome.NESTED, 1);
        recorder.assertLastCall("outer", Outcome.NESTED, 1);
    }

    @Test
    void theGuardHoldsAcrossFuturesThatFinishOnOtherThreads() {
        AtomicInteger runs = new AtomicInteger();
        Retrier inner = Retrier.of(policy("inner").build());
        CompletableFuture<Object> call = Retrier.of(RetryPolicy.builder().build())
                .callAsync(() -> inner.callAsync(
                        () -> CompletableFuture.failedFuture(new ConnectException("" + runs.incrementAndGet()))));
        assertThatThrownBy(call::join).hasRootCauseMessage("3");
    }

    @Test
    void theOuterPolicyOrASingleInnerAttemptLiftsTheGuard() {
        Script work = new Script(refused());
        fails(in(policy("outer").retryNested(true), in(policy("inner"), work))::call);
        assertThat(work.runs()).isEqualTo(9);
        fails(in(policy("outer"), in(policy("inner").maxAttempts(1), work))::call);
        assertThat(work.runs()).isEqualTo(12);
    }

    @Test
    void aReusedExceptionCarriesNoMarkIntoAnotherCall() {
        IOException shared = refused();
        fails(in(policy("outer"), in(policy("inner"), new Script(shared)))::call);
        fails(in(policy("outer"), new Script(shared))::call);
        recorder.assertLastCall("outer", Outcome.EXHAUSTED, 3);
    }

    @Test
    void anotherFailureAfterAnInnerGiveUpIsStillRetried() {
        fails(
                in(
                        policy("outer"),
                        then(() -> catchThrowable(in(policy("inner"), new Script(refused()))::call), reset()))::call);
        recorder.assertLastCall("outer", Outcome.EXHAUSTED, 3);
    }

    @Test
    void aResultThatTheInnerCallGaveUpOnIsNotPolledAgain() throws Throwable {
        Script work = new Script("pending");
        in(policy("outer").retryOnResult("pending"::equals), in(policy("inner").retryOnResult("pending"::equals), work))
                .call();
        assertThat(work.runs()).isEqualTo(3);
    }

    @Test
    void aStatusThatTheInnerCallReturnedAndTheOuterThrewIsNotRetried() {
        FaultClassifier asStatus = failure -> new Fault(
                Fault.Kind.NOT_EXECUTED, Fault.Origin.RESPONSE, Integer.parseInt(failure.getMessage()), null, null);
        Task<Object, Throwable> inner = in(policy("inner"), new Script(new Response("GET", 503)));
        fails(in(policy("outer").classifier(asStatus), then(inner, new Exception("503")))::call);
        recorder.assertLastCall("outer", Outcome.NESTED, 1);
        fails(in(policy("outer").classifier(asStatus), then(inner, new Exception("429")))::call);
        recorder.assertLastCall("outer", Outcome.EXHAUSTED, 3);
    }

    @Test
    void anInnerCallInheritsTheOuterDeadline() {
        List<Duration> remaining = new ArrayList<>();
        fails(in(
                policy("outer").timeout(ofSeconds(5)),
                in(policy("inner").unlimitedAttempts().backoff(Backoff.constant(ofSeconds(2))), () -> {
                    remaining.add(RetryContext.current().remaining().orElseThrow());
                    throw refused();
                }))::call);
        assertThat(remaining).containsExactly(ofSeconds(5), ofSeconds(3), ofSeconds(1));
        recorder.assertLastCall("inner", Outcome.TIMEOUT, 3);
    }

    @Test
    void workThatOutlivesTheOuterCallIsFreeOfItsDeadline() {
        CompletableFuture<Object> first = new CompletableFuture<>();
        Script later = new Script(first, CompletableFuture.completedFuture("ok"));
        Retrier inner = Retrier.of(
                policy("inner").backoff(Backoff.constant(ofMinutes(5))).build());
        AtomicReference<CompletableFuture<?>> background = new AtomicReference<>();
        Retrier.of(RetryPolicy.builder().timeout(ofSeconds(1)).build())
                .run(() -> background.set(
                        inner.callAsync(() -> ((CompletableFuture<?>) later.call()).thenApply(String::valueOf))));
        first.completeExceptionally(refused());
        assertThat(background.get().join()).isEqualTo("ok");
    }

    @Test
    void anInnerEffectCountsForTheOuterCallUnlessTheInnerIsIdempotent() {
        fails(in(policy("outer"), then(in(policy("inner"), post(() -> null)), refused()))::call);
        recorder.assertLastCall("outer", Outcome.UNSAFE, 1);
        fails(
                in(policy("outer"), then(in(policy("inner").idempotent(Idempotent.TRUE), post(() -> null)), refused()))
                        ::call);
        recorder.assertLastCall("outer", Outcome.EXHAUSTED, 3);
    }

    @Test
    void aKeyProtectsOnlyTheCallThatOwnsIt() {
        Task<Object, Throwable> keyed = post(() -> RetryContext.current().idempotencyKey() + "-charge");
        fails(in(policy("own"), then(keyed, reset()))::call);
        recorder.assertLastCall("own", Outcome.EXHAUSTED, 3);
        fails(in(policy("foreign"), then(post(() -> "some other key"), reset()))::call);
        recorder.assertLastCall("foreign", Outcome.UNSAFE, 1);
        fails(in(policy("outer"), then(in(policy("inner").idempotent(Idempotent.TRUE), keyed), reset()))::call);
        recorder.assertLastCall("outer", Outcome.UNSAFE, 1);
    }

    @Test
    void theOuterCallsKeyProtectsBothWhenAnInnerCallSendsIt() {
        fails(in(policy("outer").retryNested(true), () -> {
            String key = RetryContext.current().idempotencyKey();
            return in(policy("inner"), then(post(() -> key), reset())).call();
        })::call);
        recorder.assertLastCall("inner", Outcome.EXHAUSTED, 3);
        recorder.assertLastCall("outer", Outcome.EXHAUSTED, 3);
    }

    @Test
    void aRetractedEffectIsNoEvidenceButAnotherLikeItStillIs() {
        Task<Object, Throwable> refuseded = () -> {
            Effect effect = Effect.begin(RetryContext.current(), "a POST", null);
            effect.refused();
            effect.refused();
            return null;
        };
        fails(in(policy("p"), then(refuseded, refused()))::call);
        recorder.assertLastCall("p", Outcome.EXHAUSTED, 3);
        fails(
                in(
                                policy("p"),
                                then(
                                        () -> List.of(post(() -> null).call(), String.valueOf(refuseded.call())),
                                        refused()))::call);
        recorder.assertLastCall("p", Outcome.UNSAFE, 1);
    }

    @Test
    void evidenceSurvivesAnyNumberOfDistinctEffects() {
        fails(in(
                policy("p"),
                then(
                        () -> {
                            List<Effect> effects = IntStream.range(0, 500)
                                    .mapToObj(i -> Effect.begin(RetryContext.current(), "effect " + i, null))
                                    .toList();
                            effects.subList(0, 499).forEach(Effect::refused);
                            return null;
                        },
                        refused()))::call);
        recorder.assertLastCall("p", Outcome.UNSAFE, 1);
    }

    @Test
    void aNestedCallThatIsNotIdempotentIsNotRepeatedFromOutsideOnceItMayHaveRun() {
        fails(in(policy("outer"), in(policy("inner").idempotent(Idempotent.FALSE), new Script(reset())))::call);
        recorder.assertLastCall("outer", Outcome.UNSAFE, 1);
        fails(
                in(
                        policy("outer"),
                        in(policy("inner").idempotent(Idempotent.FALSE).maxAttempts(1), new Script(refused())))::call);
        recorder.assertLastCall("outer", Outcome.EXHAUSTED, 3);
    }

    @Test
    void aLostWriteInAnIdempotentInnerCallIsNoEvidenceForTheOuter() {
        Script lost = new Script(new SQLException("gone", "08006"));
        fails(in(policy("outer"), in(policy("inner").maxAttempts(1), lost))::call);
        recorder.assertLastCall("outer", Outcome.UNSAFE, 1);
        fails(in(policy("outer"), in(policy("inner").maxAttempts(1).idempotent(Idempotent.TRUE), lost))::call);
        recorder.assertLastCall("outer", Outcome.EXHAUSTED, 3);
    }

    @Test
    void aReturnedResponseIsJudgedByItsStatusAndMethod() throws Throwable {
        for (Response response : List.of(
                new Response("GET", 500),
                new Response("POST", 500),
                new Response("POST", 429),
                new Response("GET", 404),
                new Response("POST", 200))) {
            assertThat(in(policy("p"), new Script(response)).call()).isSameAs(response);
        }
        assertThat(recorder.outcomes("p"))
                .containsExactly(
                        Outcome.EXHAUSTED, Outcome.UNSAFE, Outcome.EXHAUSTED, Outcome.PERMANENT, Outcome.SUCCESS);
        assertThat(recorder.calls("p").get(0).last().summary()).isEqualTo("rejected result (HTTP 500)");
    }

    @Test
    void aResponseIsRecognisedEvenAfterPlainResults() throws Throwable {
        Retrier retrier = Retrier.of(
                RetryPolicy.builder().backoff(Backoff.constant(Duration.ZERO)).build());
        for (Mode mode : Mode.values()) {
            assertThat(mode.call(retrier, new Script("plain"))).isEqualTo("plain");
            assertThat(mode.call(retrier, new Script(new Response("GET", 503), new Response("GET", 502), 7)))
                    .isEqualTo(7);
        }
    }
}
