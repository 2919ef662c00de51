package dev.transientretry.spring.client.feign;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import feign.FeignException;
import feign.Request;
import feign.Response;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what Feign throws and returns. */
public final class FeignReader implements FaultReader {

    private static final Pattern HOST = Pattern.compile("\\w+://(?:[^/]*@)?([\\w.-]+(?::\\d+)?)");

    FeignReader() {}

    @Override
    public List<Class<?>> types() {
        return List.of(Response.class, FeignException.class);
    }

    @Override
    public @Nullable HttpExchange exchange(Object candidate) {
        if (candidate instanceof FeignException thrown) {
            // A RetryableException may leave the headers with the exception that it wraps.
            FeignException failure =
                    thrown.getCause() instanceof FeignException cause && cause.status() == thrown.status()
                            ? cause
                            : thrown;
            return exchange(failure.request(), Math.max(0, failure.status()), failure.responseHeaders());
        }
        return candidate instanceof Response response ? read(response) : null;
    }

    /** Reads a response. */
    public static HttpExchange read(Response response) {
        return exchange(response.request(), response.status(), response.headers());
    }

    private static HttpExchange exchange(
            @Nullable Request request, int status, Map<String, Collection<String>> headers) {
        return new HttpExchange(
                        request == null ? null : request.httpMethod().name(),
                        request == null ? null : HttpExchange.idempotencyKeyIn(name -> first(request.headers(), name)),
                        status,
                        name -> first(headers, name))
                .to(request == null ? null : hostOf(request));
    }

    /** The host that a request goes to; null if its URL names none. */
    public static @Nullable String hostOf(Request request) {
        Matcher url = HOST.matcher(request.url());
        return url.lookingAt() ? HttpExchange.hostOf(url.group(1)) : null;
    }

    /** The first value of a header, in any case. */
    public static @Nullable String first(Map<String, Collection<String>> headers, String name) {
        return headers.entrySet().stream()
                .filter(header -> name.equalsIgnoreCase(header.getKey()))
                .flatMap(header -> header.getValue().stream())
                .findFirst()
                .orElse(null);
    }
}
