package dev.transientretry.internal.engine;

import dev.transientretry.Fault;
import dev.transientretry.Steps;
import dev.transientretry.Task;
import dev.transientretry.internal.fault.Libraries;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.internal.scope.AttemptFuture;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.internal.scope.FailureNotes;
import dev.transientretry.internal.scope.Step;
import dev.transientretry.spi.Effect;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the work of {@link dev.transientretry.Steps}, each in a scope of its own within the attempt. */
public final class StepRunner {

    private static final ClassValue<Boolean> IS_PUBLISHER = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type == Flow.Publisher.class
                    || type.getName()
                            .matches("org\\.reactivestreams\\.Publisher|kotlinx\\.coroutines\\.(flow\\.Flow|Deferred)")
                    || Stream.concat(Stream.of(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                            .anyMatch(this::get);
        }
    };

    private StepRunner() {}

    /** Runs the work, unless an earlier attempt of this call has finished it. */
    public static <X extends Throwable> @Nullable Object once(String name, Task<?, X> work) throws X {
        AttemptScope within = running();
        if (within == null) {
            return work.call();
        }
        AttemptScope attempt = within.owner();
        if (attempt.refusesOnce() != null) {
            throw new IllegalStateException("Steps.once cannot be used in " + attempt.refusesOnce()
                    + ". Give the operation RetryContext.current().idempotencyKey(), or a method of its own.");
        }
        AttemptScope scope = within.step(false);
        Step step = new Step(name, scope, callSite());
        Step earlier = attempt.steps().putIfAbsent(name, step);
        if (earlier != null && earlier.isUsedBy(attempt)) {
            Effect.begin(within, step.title() + ", whose name was used twice", null)
                    .answered();
            return work.call();
        } else if (earlier != null) {
            Step.End end = earlier.end();
            if (end != null && end.succeeded() && !earlier.log().wasRolledBack()) {
                earlier.useIn(attempt);
                return end.result() instanceof CompletionStage<?> done ? inAttempt(within, done, done) : end.result();
            }
            attempt.steps().put(name, step);
        }
        // Registered first, so that the step is either seen by the decision or refused here.
        if (attempt.log().isClosed()) {
            attempt.steps().remove(name, step);
            throw new CancellationException(
                    "The attempt timed out and was retried, so it may no longer begin " + step.title());
        }
        Effect onEnclosing = Effect.begin(
                attempt.isIdempotent() ? null : attempt.parent(), step.title() + " of a nested call", null);
        Libraries.whenUnseenWritesAreUndone(() -> {
            Effect.discover(scope, "work in a transaction whose writes are not seen");
            scope.log().setTransaction(true, false);
        });
        return run(
                within,
                scope,
                work,
                end -> {
                    step.ended(end);
                    if (end.failure() != null && Fault.of(end.failure()).kind() == Fault.Kind.NOT_EXECUTED) {
                        onEnclosing.refused();
                    }
                },
                failed -> attempt.log().failures().explained(failed));
    }

    /** Runs the work where nothing is evidence. */
    public static <X extends Throwable> @Nullable Object repeatable(Task<?, X> work) throws X {
        AttemptScope within = running();
        return within == null
                ? work.call()
                : run(
                        within,
                        within.step(true),
                        work,
                        end -> {},
                        failed -> within.explained(new FailureNotes.Repeatable(failed)));
    }

    private static <X extends Throwable> @Nullable Object run(
            AttemptScope within,
            AttemptScope scope,
            Task<?, X> work,
            Consumer<Step.End> onEnd,
            Consumer<Object> onFailure)
            throws X {
        Consumer<Step.End> finish = end -> {
            scope.end();
            onEnd.accept(end);
        };
        Object result;
        AttemptScope previous = CurrentAttempt.bind(scope);
        try {
            result = work.call();
        } catch (Throwable failure) {
            end(null, null, failure, finish, onFailure);
            throw failure;
        } finally {
            CurrentAttempt.bind(previous);
        }
        if (result instanceof CompletionStage<?> stage) {
            return inAttempt(
                    within,
                    stage,
                    stage.whenComplete((value, failure) -> end(
                            stage,
                            value,
                            failure instanceof CompletionException && failure.getCause() != null
                                    ? failure.getCause()
                                    : failure,
                            finish,
                            onFailure)));
        } else if (result instanceof Future || (result != null && IS_PUBLISHER.get(result.getClass()))) {
            IllegalStateException refusal = new IllegalStateException(
                    "A step cannot return a " + result.getClass().getName()
                            + ", as it could not tell when the work has ended. Return a CompletionStage: for a Mono, write"
                            + " Mono.fromFuture(() -> Steps.once(name, () -> mono.toFuture())).");
            end(null, null, refusal, finish, onFailure);
            throw refusal;
        }
        end(result, result, null, finish, onFailure);
        return result;
    }

    private static void end(
            @Nullable Object returned,
            @Nullable Object value,
            @Nullable Throwable failure,
            Consumer<Step.End> finish,
            Consumer<Object> onFailure) {
        Object failed = failure != null ? failure : Results.standsForFailure(value) ? value : null;
        if (failed != null) {
            onFailure.accept(failed);
        }
        finish.accept(new Step.End(failed == null ? returned : value, failure, failed == null));
    }

    /** What is chained to a step's future must be in the attempt too, or a second step would not be remembered. */
    private static Object inAttempt(AttemptScope within, CompletionStage<?> returned, CompletionStage<?> ended) {
        // A library's own subclass may be the type that the caller expects.
        boolean plain = returned instanceof AttemptFuture
                || returned.getClass().getName().matches("(java|jdk)\\..*");
        return plain ? AttemptFuture.following(within, ended.toCompletableFuture()) : returned;
    }

    private static @Nullable AttemptScope running() {
        AttemptScope current = CurrentAttempt.get();
        return current == null ? null : current.running();
    }

    /** The application's line that called {@code Steps.once}. */
    private static @Nullable StackTraceElement callSite() {
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(frame -> !frame.getClassName().equals(Steps.class.getName()))
                        .skip(1)
                        .findFirst())
                .map(StackWalker.StackFrame::toStackTraceElement)
                .orElse(null);
    }
}
