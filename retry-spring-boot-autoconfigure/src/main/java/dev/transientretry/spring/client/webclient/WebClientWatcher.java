package dev.transientretry.spring.client.webclient;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.BuilderStandIns;
import dev.transientretry.spring.client.InAttempt;
import dev.transientretry.spring.client.Redirects;
import dev.transientretry.spring.client.WatchesRequests;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Watches WebClient with two filters: the first takes the attempt along, and the last sees what goes to the server. */
public final class WebClientWatcher implements Watcher {

    /** The request attribute which tells a filter that the request is watched beneath it. */
    private static final String WATCHED = WebClientWatcher.class.getName();

    private static final ExchangeFilterFunction FIRST = WebClientWatcher::inAttempt;
    private static final ExchangeFilterFunction LAST = WebClientWatcher::record;
    private static final BuilderStandIns<WebClient.Builder, WebClient> STAND_INS = new BuilderStandIns<>(
            WebClient.Builder.class,
            WebClient.class,
            WebClient::mutate,
            builder -> fit(builder.clone()).build());

    WebClientWatcher() {}

    @Override
    public @Nullable Object watch(Object bean) {
        return STAND_INS.watch(bean);
    }

    @Override
    public boolean watches(Object client) {
        List<Object> filters = new ArrayList<>();
        if (client instanceof WebClient web) {
            web.mutate().filters(filters::addAll);
        }
        return filters.contains(LAST) || filters.stream().anyMatch(WatchesRequests.class::isInstance);
    }

    /** Watches what a builder builds, provided that it gets no further filters. */
    public static WebClient.Builder fit(WebClient.Builder builder) {
        return builder.filters(filters -> {
            filters.removeAll(List.of(FIRST, LAST));
            filters.add(0, FIRST);
            filters.add(LAST);
        });
    }

    /** Passes a filter's request on, and watches it unless the client does. */
    public static Mono<ClientResponse> exchange(ClientRequest request, ExchangeFunction next) {
        return request.attribute(WATCHED).isPresent()
                ? Mono.defer(() -> next.exchange(request))
                : record(request, next);
    }

    private static Mono<ClientResponse> inAttempt(ClientRequest request, ExchangeFunction next) {
        return Mono.deferContextual(context -> {
            RetryContext attempt = InAttempt.onThreadAlone(context);
            Mono<ClientResponse> exchange = next.exchange(
                    ClientRequest.from(request).attribute(WATCHED, true).build());
            return attempt == null
                    ? exchange
                    : InAttempt.carry(exchange.map(response -> response.mutate()
                            .body(body -> InAttempt.bind(attempt, body))
                            .build()));
        });
    }

    private static <T> Flux<T> reading(Flux<T> body, HttpEffect effect) {
        // A cancel leaves it awaited: a timeout cancels first, and is reported afterwards.
        return body.doFirst(() -> effect.awaitsBody(true))
                .doOnComplete(() -> effect.awaitsBody(false))
                .doOnError(effect::failed);
    }

    private static Mono<ClientResponse> record(ClientRequest request, ExchangeFunction next) {
        return Mono.deferContextual(context -> {
            RetryContext attempt = InAttempt.of(context);
            if (attempt == null) {
                return next.exchange(request);
            }
            HttpEffect effect = HttpEffect.begin(
                    attempt, request.method().name(), HttpExchange.hostOf(request.url()), request.headers()::getFirst);
            ClientRequest noticed = effect.mayChangeSomething()
                    ? ClientRequest.from(request)
                            .body(new SendingBody(request.body(), effect::sent))
                            .build()
                    : request;
            return next.exchange(noticed)
                    .doOnNext(response -> {
                        HttpExchange answer = WebClientReader.read(response);
                        if (answer.method() != null) {
                            effect.carries(response.request().getHeaders()::getFirst);
                        }
                        if (answer.status() >= 300 && Redirects.precede(response)) {
                            effect.redirected();
                        }
                        effect.answered(response, answer);
                    })
                    .map(response -> response.statusCode().is2xxSuccessful()
                            ? response.mutate()
                                    .body(body -> reading(body, effect))
                                    .build()
                            : response)
                    .doOnError(failure -> {
                        if (failure instanceof WebClientRequestException sent) {
                            effect.carries(sent.getHeaders()::getFirst);
                        }
                        effect.failed(failure);
                    });
        });
    }
}
