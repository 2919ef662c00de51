package dev.transientretry.spring.http;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.fault.HttpExchange;
import dev.transientretry.spring.reactor.RetriedPublishers;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Mono;

/** Watches WebClient. A key that a later filter adds is read off the response or the failure. */
enum WebClientWatcher implements ExchangeFilterFunction {
    INSTANCE;

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return Mono.deferContextual(context -> {
            AttemptScope frame = RetriedPublishers.frame(context);
            if (frame == null) {
                return next.exchange(request);
            }
            Mono<ClientResponse> watched = watch(frame, request, next);
            return frame.equals(context.getOrDefault(AttemptScope.class, null))
                    ? watched
                    : InAttempt.of(
                            frame,
                            watched.map(response -> response.mutate()
                                    .body(body -> InAttempt.of(frame, body))
                                    .build()));
        });
    }

    private static Mono<ClientResponse> watch(AttemptScope frame, ClientRequest request, ExchangeFunction next) {
        WatchedRequest watched = new WatchedRequest(
                frame, request.method().name(), request.headers().getFirst(HttpExchange.IDEMPOTENCY_KEY));
        ClientRequest noticed = watched.isEvidence()
                ? ClientRequest.from(request)
                        .body(new SendingBody(request.body(), watched::sending))
                        .build()
                : request;
        return next.exchange(noticed)
                .doOnNext(response -> {
                    HttpExchange exchange = WebClientReader.read(response);
                    if (exchange.method() != null) {
                        watched.carries(exchange.idempotencyKey());
                    }
                    watched.answered(response, exchange);
                })
                .doOnError(failure -> {
                    if (failure instanceof WebClientRequestException sent) {
                        watched.carries(sent.getHeaders().getFirst(HttpExchange.IDEMPOTENCY_KEY));
                    }
                    watched.failed(failure);
                });
    }
}
