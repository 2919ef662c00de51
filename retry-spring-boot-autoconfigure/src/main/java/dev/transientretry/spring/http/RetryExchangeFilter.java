package dev.transientretry.spring.http;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.client.InAttempt;
import dev.transientretry.spring.client.WatchesRequests;
import dev.transientretry.spring.client.webclient.WebClientWatcher;
import dev.transientretry.spring.reactor.RetriedPublishers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Retries single requests of a WebClient, by the rules of {@link RetryInterceptor}. A waiting request holds no thread
 * and no connection. Immutable and thread-safe.
 *
 * <p>A body is sent again only if all its bytes were kept: a single value of any size, or a stream of up to 1 MB. A
 * longer stream passes through unbuffered, and is retried only if none of it was read. The body of an error that the
 * policy retries is read ahead, and reading it fails if it is over 256 KB.
 */
public final class RetryExchangeFilter implements ExchangeFilterFunction, WatchesRequests {

    private final RetrySite site;
    private final boolean addKey;
    private final @Nullable Mono<?> hook;
    private final TokenRefresh tokens = new TokenRefresh();

    /**
     * A filter that retries under the retrier's policy, and spends its budget.
     *
     * @throws IllegalArgumentException unless the retrier came from {@code Retrier.of} or {@code Retriers.get}
     */
    public RetryExchangeFilter(Retrier retrier) {
        this(siteOf(retrier), false, null);
    }

    private RetryExchangeFilter(RetrySite site, boolean addKey, @Nullable Mono<?> hook) {
        this.site = site;
        this.addKey = addKey;
        this.hook = hook;
    }

    /** A copy that adds an {@code Idempotency-Key}, as {@link RetryInterceptor#withIdempotencyKey} does. */
    public RetryExchangeFilter withIdempotencyKey() {
        return new RetryExchangeFilter(site, true, hook);
    }

    /**
     * A copy that answers a 401 as {@link RetryInterceptor#withTokenRefresh} does. The hook is subscribed to for each
     * refresh, and runs to its end even if the request that began it is cancelled. The token must be set by a filter
     * that comes after this one.
     */
    public RetryExchangeFilter withTokenRefresh(Mono<?> refresh) {
        return new RetryExchangeFilter(site, addKey, requireNonNull(refresh, "refresh"));
    }

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return Mono.defer(() -> RetriedPublishers.mono(site, new Request(request, next)));
    }

    private static RetrySite siteOf(Retrier retrier) {
        if (retrier instanceof RetrySite site) {
            return site;
        }
        throw new IllegalArgumentException("RetryExchangeFilter needs a Retrier from Retrier.of or Retriers.get");
    }

    /** Frees the connection. The status still says whether to retry, so a failure is kept for the body's reader. */
    private static Mono<ClientResponse> readAhead(ClientResponse response) {
        return DataBufferUtils.join(response.bodyToFlux(DataBuffer.class), RetriedRequest.MOST_ERROR_BYTES)
                .map(RetryExchangeFilter::onHeap)
                .defaultIfEmpty(Flux.empty())
                .onErrorResume(failure -> Mono.just(Flux.error(failure)))
                .map(body -> response.mutate().body(read -> body).build());
    }

    private static Flux<DataBuffer> onHeap(DataBuffer pooled) {
        byte[] bytes = new byte[pooled.readableByteCount()];
        DataBufferUtils.release(pooled.read(bytes));
        return Flux.defer(() -> Flux.just(DefaultDataBufferFactory.sharedInstance.wrap(bytes)));
    }

    private final class Request extends RetriedRequest<Mono<ClientResponse>> {

        private final ClientRequest request;
        private final RecordedBody body;
        private final ExchangeFunction next;

        Request(ClientRequest request, ExchangeFunction next) {
            super(site, request.method(), request.url(), request.headers(), addKey);
            this.body = new RecordedBody(request.body());
            this.request = ClientRequest.from(request)
                    .headers(this::addKeyTo)
                    .body(body)
                    .build();
            this.next = next;
        }

        @Override
        public @Nullable String obstacle() {
            return body.canBeSent() ? null : "a streamed request body that cannot be sent again";
        }

        @Override
        public boolean canOverlap() {
            return body.isInHand();
        }

        @Override
        public Mono<ClientResponse> call() {
            return Mono.deferContextual(context -> {
                TokenRefresh.Round round = tokens.round();
                RetryContext attempt = InAttempt.of(context);
                // A hook that is itself answered 401 through this filter must not wait for its own end.
                Mono<?> refresh = context.hasKey(tokens) ? null : hook;
                return send().flatMap(response -> refresh == null
                                || !needsToken(response, response.statusCode().value())
                        ? Mono.just(response)
                        : readAhead(response)
                                .flatMap(refused -> refreshed(refresh, round, context)
                                        .doOnSuccess(none -> refreshEnded(attempt, null))
                                        .doOnError(failure -> refreshEnded(attempt, failure))
                                        .then(Mono.defer(() -> body.canBeSent() ? send() : Mono.just(refused)))));
            });
        }

        private Mono<ClientResponse> send() {
            return WebClientWatcher.exchange(request, next)
                    .flatMap(response ->
                            mayWaitAfter(response.statusCode()) ? readAhead(response) : Mono.just(response));
        }

        private Mono<?> refreshed(Mono<?> refresh, TokenRefresh.Round round, ContextView caller) {
            return Mono.fromFuture(round.refresh(() -> refresh.contextWrite(empty ->
                            empty.putAll(caller).delete(RetryContext.class).put(tokens, true))
                    .subscribe(null, round::end, () -> round.end(null))));
        }
    }
}
