package dev.transientretry.spring.client;

import dev.transientretry.RetryContext;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Records an operation of a {@link WatchedApi} when its publisher is subscribed to. It is apart, so that the rest loads without Reactor. */
final class WatchedPublishers {

    private WatchedPublishers() {}

    /** A {@code Mono} for a {@code Mono}, and else a {@code Flux}. */
    static Object of(Object publisher, Function<RetryContext, WatchedApi.Operation> begin) {
        Flux<?> watched = watch((Publisher<?>) publisher, begin);
        return publisher instanceof Mono ? Mono.fromDirect(watched) : watched;
    }

    @SuppressWarnings("unchecked")
    static void subscribe(Object publisher, Object subscriber, Function<RetryContext, WatchedApi.Operation> begin) {
        watch((Publisher<?>) publisher, begin).subscribe((Subscriber<Object>) subscriber);
    }

    private static <T> Flux<T> watch(Publisher<T> source, Function<RetryContext, WatchedApi.Operation> begin) {
        return InAttempt.carry(Flux.deferContextual(context -> {
            RetryContext attempt = InAttempt.of(context);
            if (attempt == null) {
                return source;
            }
            WatchedApi.Operation operation = begin.apply(attempt);
            operation.effect().awaited(true);
            return Flux.from(source)
                    .doOnError(operation::failed)
                    .doOnTerminate(() -> operation.effect().awaited(false));
        }));
    }
}
