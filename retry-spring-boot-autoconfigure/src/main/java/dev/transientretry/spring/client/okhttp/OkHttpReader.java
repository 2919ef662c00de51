package dev.transientretry.spring.client.okhttp;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Reads OkHttp's responses. Its failures are the JDK's own. */
final class OkHttpReader implements FaultReader {

    @Override
    public List<Class<?>> types() {
        return List.of(Response.class);
    }

    @Override
    public @Nullable HttpExchange exchange(Object candidate) {
        return candidate instanceof Response response ? read(response) : null;
    }

    static HttpExchange read(Response response) {
        // A redirect turns a POST into a GET, so the first request is the one that tells.
        Request first = response.request();
        boolean redirected = false;
        for (Response prior = response.priorResponse(); prior != null; prior = prior.priorResponse()) {
            first = prior.request();
            redirected |= HttpExchange.followsExecution(prior.code());
        }
        return new HttpExchange(
                first.method(),
                HttpExchange.idempotencyKeyIn(first::header),
                response.code(),
                response::header,
                redirected,
                hostOf(first));
    }

    static String hostOf(Request request) {
        return HttpExchange.hostOf(request.url().host() + ":" + request.url().port());
    }
}
