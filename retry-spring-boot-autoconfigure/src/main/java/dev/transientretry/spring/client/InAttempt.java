package dev.transientretry.spring.client;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Delivers a publisher's signals inside an attempt. A blocking or future-returning call has its attempt on its own
 * thread only, and a request that is chained to an answer starts on the client's thread.
 */
public final class InAttempt<T> implements CoreSubscriber<T> {

    private final RetryContext attempt;
    private final CoreSubscriber<? super T> downstream;

    private InAttempt(RetryContext attempt, CoreSubscriber<? super T> downstream) {
        this.attempt = attempt;
        this.downstream = downstream;
    }

    /** The attempt that a subscription with this context is part of. */
    public static @Nullable RetryContext of(ContextView context) {
        return AttemptBinding.innermost(context.getOrDefault(RetryContext.class, null));
    }

    /** The source, in the attempt of the thread that subscribes to it, unless the context holds that attempt already. */
    public static <T> Mono<T> carry(Mono<T> source) {
        return Mono.deferContextual(context -> {
            RetryContext attempt = onThreadAlone(context);
            return attempt == null ? source : Mono.fromDirect(bind(attempt, source.flux()));
        });
    }

    /** As {@link #carry(Mono)}. */
    public static <T> Flux<T> carry(Flux<T> source) {
        return Flux.deferContextual(context -> {
            RetryContext attempt = onThreadAlone(context);
            return attempt == null ? source : bind(attempt, source);
        });
    }

    /** The attempt that only this thread knows of, and not the context. */
    public static @Nullable RetryContext onThreadAlone(ContextView context) {
        RetryContext attempt = of(context);
        return attempt == null || attempt.equals(context.getOrDefault(RetryContext.class, null)) ? null : attempt;
    }

    /** The source, in the attempt. */
    public static <T> Flux<T> bind(RetryContext attempt, Flux<T> source) {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super T> subscriber) {
                source.subscribe(new InAttempt<T>(attempt, subscriber));
            }
        };
    }

    @Override
    public Context currentContext() {
        return downstream.currentContext().put(RetryContext.class, attempt);
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        downstream.onSubscribe(subscription);
    }

    @Override
    public void onNext(T item) {
        AttemptBinding.run(attempt, () -> downstream.onNext(item));
    }

    @Override
    public void onError(Throwable failure) {
        AttemptBinding.run(attempt, () -> downstream.onError(failure));
    }

    @Override
    public void onComplete() {
        AttemptBinding.run(attempt, downstream::onComplete);
    }
}
