package dev.transientretry.spring.reactor;

import dev.transientretry.Task;
import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetrySite;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Makes publishers that run a task for each attempt. Each subscriber makes a call of its own. */
public final class RetriedPublishers {

    private RetriedPublishers() {}

    /** A {@code Mono} that retries the one that the task returns. */
    public static <T> Mono<T> mono(RetrySite site, Task<?, ?> task) {
        CallerContext caller = site.runtime().captureContext();
        return new Mono<>() {
            @Override
            public void subscribe(CoreSubscriber<? super T> subscriber) {
                RetrySubscription.subscribe(site, task, caller, subscriber, false);
            }
        };
    }

    /** A {@code Flux} that retries the one that the task returns, until its first item. */
    static <T> Flux<T> flux(RetrySite site, Task<?, ?> task) {
        CallerContext caller = site.runtime().captureContext();
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super T> subscriber) {
                RetrySubscription.subscribe(site, task, caller, subscriber, true);
            }
        };
    }
}
