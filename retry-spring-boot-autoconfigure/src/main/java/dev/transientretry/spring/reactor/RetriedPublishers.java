package dev.transientretry.spring.reactor;

import dev.transientretry.Task;
import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.engine.RetrySite;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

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

    /** The attempt that a subscription is part of: the one in its Reactor context, or else the one on this thread. */
    public static @Nullable AttemptScope frame(ContextView context) {
        AttemptScope onThread = CurrentAttempt.current();
        AttemptScope inContext = context.getOrDefault(AttemptScope.class, null);
        // A blocking call made inside a reactive attempt is on the thread alone, and is the nearer of the two.
        return inContext == null || (onThread != null && onThread.isInside(inContext)) ? onThread : inContext;
    }
}
