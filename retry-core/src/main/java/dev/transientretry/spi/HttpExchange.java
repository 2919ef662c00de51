package dev.transientretry.spi;

import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one HTTP request and its answer, whichever client made it.
 *
 * @param method the request's method in upper case, if known
 * @param idempotencyKey the request's {@code Idempotency-Key}, if it had one and that is known
 * @param status the response's status, or 0 if none came
 * @param header looks up the first value of a response header, in any case
 * @param redirected whether the server had already answered the request with a redirect
 */
public record HttpExchange(
        @Nullable String method,
        @Nullable String idempotencyKey,
        int status,
        Function<String, @Nullable String> header,
        boolean redirected) {

    /** The request header that lets a server recognise a repeated request. */
    public static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE");

    /** An exchange with no known redirect. */
    public HttpExchange(
            @Nullable String method,
            @Nullable String idempotencyKey,
            int status,
            Function<String, @Nullable String> header) {
        this(method, idempotencyKey, status, header, false);
    }

    /** A request that got no response. */
    public static HttpExchange unanswered(@Nullable String method, @Nullable String idempotencyKey) {
        return new HttpExchange(method, idempotencyKey, 0, name -> null);
    }

    /** Reads a response of the JDK's client. */
    public static HttpExchange of(HttpResponse<?> response) {
        // A redirect turns a POST into a GET, so the first request is the one that tells.
        HttpResponse<?> first = response;
        boolean redirected = false;
        while (first.previousResponse().isPresent()) {
            first = first.previousResponse().get();
            redirected |= followsExecution(first.statusCode());
        }
        HttpRequest request = first.request();
        return new HttpExchange(
                request.method(),
                idempotencyKeyIn(name -> request.headers().firstValue(name).orElse(null)),
                response.statusCode(),
                name -> response.headers().firstValue(name).orElse(null),
                redirected);
    }

    /** The idempotency key among a request's headers; null if it has none. */
    public static @Nullable String idempotencyKeyIn(Function<String, @Nullable String> header) {
        return header.apply(IDEMPOTENCY_KEY);
    }

    /** Whether the HTTP standard makes this method safe to repeat. */
    public static boolean isIdempotent(String method) {
        return IDEMPOTENT.contains(method);
    }

    /** Whether this is a redirect that a server may send after acting on the request, as 307 and 308 are not. */
    public static boolean followsExecution(int status) {
        return status >= 301 && status <= 303;
    }

    /** Whether the answer says that the server did not act on the request. */
    public boolean wasRefused() {
        return !redirected && ((status >= 400 && status < 500) || isUnavailable());
    }

    /** A proxy can answer 503 after the request ran; a server that names a time to come back has not run it. */
    private boolean isUnavailable() {
        if (status != 503) {
            return false;
        }
        String server = header.apply("Server");
        boolean proxy = header.apply("Via") != null
                || (server != null && server.toLowerCase(Locale.ROOT).contains("envoy"));
        return !proxy || header.apply("Retry-After") != null;
    }
}
