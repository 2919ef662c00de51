package dev.transientretry.spring.client.webclient;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.io.Closeable;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import org.springframework.web.reactive.function.client.WebClientResponseException;

/** Reads what WebClient signals and returns. */
final class WebClientReader implements FaultReader {

    @Override
    public List<Class<?>> types() {
        return List.of(ClientResponse.class, WebClientResponseException.class, WebClientRequestException.class);
    }

    @Override
    public @Nullable HttpExchange exchange(Object candidate) {
        if (candidate instanceof WebClientResponseException failure) {
            return answer(failure.getRequest(), failure.getStatusCode(), failure.getHeaders());
        } else if (candidate instanceof WebClientRequestException failure) {
            return HttpExchange.unanswered(
                            failure.getMethod().name(), HttpExchange.idempotencyKeyIn(failure.getHeaders()::getFirst))
                    .to(HttpExchange.hostOf(failure.getUri()));
        }
        return candidate instanceof ClientResponse response ? read(response) : null;
    }

    @Override
    public @Nullable Object body(Object candidate) {
        return candidate instanceof ClientResponse response
                ? (Closeable) () -> response.releaseBody().onErrorComplete().subscribe()
                : null;
    }

    static HttpExchange read(ClientResponse response) {
        return answer(
                response.request(), response.statusCode(), response.headers().asHttpHeaders());
    }

    private static HttpExchange answer(@Nullable HttpRequest request, HttpStatusCode status, HttpHeaders headers) {
        // A response that a filter built has a stand-in for its request.
        if (request == null || request.getMethod().matches("UNKNOWN")) {
            return new HttpExchange(null, null, status.value(), headers::getFirst);
        }
        String key = HttpExchange.idempotencyKeyIn(request.getHeaders()::getFirst);
        return new HttpExchange(request.getMethod().name(), key, status.value(), headers::getFirst)
                .to(HttpExchange.hostOf(request.getURI()));
    }
}
