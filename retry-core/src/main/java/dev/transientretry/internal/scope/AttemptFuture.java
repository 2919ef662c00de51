package dev.transientretry.internal.scope;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A future whose dependent stages, and theirs, run in an attempt, whichever thread completes them. {@link
 * CompletableFuture} has no one hook for that, so each kind of stage is sent through an executor that binds the attempt.
 */
public final class AttemptFuture<T extends @Nullable Object> extends CompletableFuture<T> {

    private final AttemptScope attempt;
    private final Future<?> source;

    private AttemptFuture(AttemptScope attempt, Future<?> source) {
        this.attempt = attempt;
        this.source = source;
    }

    /** A future with the outcome of the source. */
    public static <T extends @Nullable Object> CompletableFuture<T> following(
            AttemptScope attempt, CompletableFuture<T> source) {
        AttemptFuture<T> copy = new AttemptFuture<>(attempt, source);
        // Bound here too for the stages that are not ours, such as that of allOf.
        Future<?> unused = source.whenComplete((value, failure) -> copy.runInAttempt(() -> {
            boolean unusedToo = failure == null ? copy.complete(value) : copy.completeExceptionally(failure);
        }));
        return copy;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new AttemptFuture<>(attempt, source);
    }

    @Override
    public Executor defaultExecutor() {
        return inAttempt(super.defaultExecutor());
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
        boolean cancelled = super.cancel(mayInterrupt);
        source.cancel(mayInterrupt);
        return cancelled;
    }

    @Override
    public <U> CompletableFuture<U> thenApply(Function<? super T, ? extends U> next) {
        return thenApplyAsync(next, Runnable::run);
    }

    @Override
    public <U> CompletableFuture<U> thenApplyAsync(Function<? super T, ? extends U> next, Executor executor) {
        return super.thenApplyAsync(next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<Void> thenAccept(Consumer<? super T> next) {
        return thenAcceptAsync(next, Runnable::run);
    }

    @Override
    public CompletableFuture<Void> thenAcceptAsync(Consumer<? super T> next, Executor executor) {
        return super.thenAcceptAsync(next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<Void> thenRun(Runnable next) {
        return thenRunAsync(next, Runnable::run);
    }

    @Override
    public CompletableFuture<Void> thenRunAsync(Runnable next, Executor executor) {
        return super.thenRunAsync(next, inAttempt(executor));
    }

    @Override
    public <U> CompletableFuture<U> thenCompose(Function<? super T, ? extends CompletionStage<U>> next) {
        return thenComposeAsync(next, Runnable::run);
    }

    @Override
    public <U> CompletableFuture<U> thenComposeAsync(
            Function<? super T, ? extends CompletionStage<U>> next, Executor executor) {
        return super.thenComposeAsync(next, inAttempt(executor));
    }

    @Override
    public <U> CompletableFuture<U> handle(BiFunction<? super T, Throwable, ? extends U> next) {
        return handleAsync(next, Runnable::run);
    }

    @Override
    public <U> CompletableFuture<U> handleAsync(BiFunction<? super T, Throwable, ? extends U> next, Executor executor) {
        return super.handleAsync(next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<T> whenComplete(BiConsumer<? super T, ? super Throwable> next) {
        return whenCompleteAsync(next, Runnable::run);
    }

    @Override
    public CompletableFuture<T> whenCompleteAsync(BiConsumer<? super T, ? super Throwable> next, Executor executor) {
        return super.whenCompleteAsync(next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<T> exceptionally(Function<Throwable, ? extends T> next) {
        return exceptionallyAsync(next, Runnable::run);
    }

    @Override
    public CompletableFuture<T> exceptionallyAsync(Function<Throwable, ? extends T> next, Executor executor) {
        return super.exceptionallyAsync(next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<T> exceptionallyCompose(Function<Throwable, ? extends CompletionStage<T>> next) {
        return exceptionallyComposeAsync(next, Runnable::run);
    }

    @Override
    public CompletableFuture<T> exceptionallyComposeAsync(
            Function<Throwable, ? extends CompletionStage<T>> next, Executor executor) {
        return super.exceptionallyComposeAsync(next, inAttempt(executor));
    }

    @Override
    public <U, V> CompletableFuture<V> thenCombine(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> next) {
        return thenCombineAsync(other, next, Runnable::run);
    }

    @Override
    public <U, V> CompletableFuture<V> thenCombineAsync(
            CompletionStage<? extends U> other, BiFunction<? super T, ? super U, ? extends V> next, Executor executor) {
        return super.thenCombineAsync(other, next, inAttempt(executor));
    }

    @Override
    public <U> CompletableFuture<Void> thenAcceptBoth(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> next) {
        return thenAcceptBothAsync(other, next, Runnable::run);
    }

    @Override
    public <U> CompletableFuture<Void> thenAcceptBothAsync(
            CompletionStage<? extends U> other, BiConsumer<? super T, ? super U> next, Executor executor) {
        return super.thenAcceptBothAsync(other, next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<Void> runAfterBoth(CompletionStage<?> other, Runnable next) {
        return runAfterBothAsync(other, next, Runnable::run);
    }

    @Override
    public CompletableFuture<Void> runAfterBothAsync(CompletionStage<?> other, Runnable next, Executor executor) {
        return super.runAfterBothAsync(other, next, inAttempt(executor));
    }

    @Override
    public <U> CompletableFuture<U> applyToEither(CompletionStage<? extends T> other, Function<? super T, U> next) {
        return applyToEitherAsync(other, next, Runnable::run);
    }

    @Override
    public <U> CompletableFuture<U> applyToEitherAsync(
            CompletionStage<? extends T> other, Function<? super T, U> next, Executor executor) {
        return super.applyToEitherAsync(other, next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<Void> acceptEither(CompletionStage<? extends T> other, Consumer<? super T> next) {
        return acceptEitherAsync(other, next, Runnable::run);
    }

    @Override
    public CompletableFuture<Void> acceptEitherAsync(
            CompletionStage<? extends T> other, Consumer<? super T> next, Executor executor) {
        return super.acceptEitherAsync(other, next, inAttempt(executor));
    }

    @Override
    public CompletableFuture<Void> runAfterEither(CompletionStage<?> other, Runnable next) {
        return runAfterEitherAsync(other, next, Runnable::run);
    }

    @Override
    public CompletableFuture<Void> runAfterEitherAsync(CompletionStage<?> other, Runnable next, Executor executor) {
        return super.runAfterEitherAsync(other, next, inAttempt(executor));
    }

    private Executor inAttempt(Executor executor) {
        return stage -> executor.execute(() -> runInAttempt(stage));
    }

    /** A future may be kept, and chained to, long after its attempt has ended. */
    private void runInAttempt(Runnable stage) {
        AttemptScope running = attempt.running();
        AttemptScope onThread = CurrentAttempt.get();
        CurrentAttempt.run(
                running == null || (onThread != null && onThread.isInside(running)) ? onThread : running, stage);
    }
}
