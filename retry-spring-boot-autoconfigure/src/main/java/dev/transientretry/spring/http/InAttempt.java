package dev.transientretry.spring.http;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Delivers a publisher's signals inside an attempt. A blocking or future-returning call has its attempt on its own
 * thread only, and a request that is chained to an answer starts on the client's thread.
 */
final class InAttempt<T> implements CoreSubscriber<T> {

    private final AttemptScope frame;
    private final CoreSubscriber<? super T> downstream;

    private InAttempt(AttemptScope frame, CoreSubscriber<? super T> downstream) {
        this.frame = frame;
        this.downstream = downstream;
    }

    static <T> Mono<T> of(AttemptScope frame, Mono<T> source) {
        return Mono.fromDirect(of(frame, source.flux()));
    }

    static <T> Flux<T> of(AttemptScope frame, Flux<T> source) {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super T> subscriber) {
                source.subscribe(new InAttempt<T>(frame, subscriber));
            }
        };
    }

    @Override
    public Context currentContext() {
        return downstream.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        downstream.onSubscribe(subscription);
    }

    @Override
    public void onNext(T item) {
        inFrame(() -> downstream.onNext(item));
    }

    @Override
    public void onError(Throwable failure) {
        inFrame(() -> downstream.onError(failure));
    }

    @Override
    public void onComplete() {
        inFrame(downstream::onComplete);
    }

    private void inFrame(Runnable signal) {
        AttemptScope previous = CurrentAttempt.bind(frame);
        try {
            signal.run();
        } finally {
            CurrentAttempt.bind(previous);
        }
    }
}
