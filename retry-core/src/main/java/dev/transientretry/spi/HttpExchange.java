package dev.transientretry.spi;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one HTTP request and its answer, whichever client made it.
 *
 * @param method the request's method in upper case, if known
 * @param idempotencyKey the request's idempotency key, if it had one and that is known
 * @param status the response's status, or 0 if none came
 * @param header looks up the first value of a response header, in any case
 * @param redirected whether the server had already answered the request with a redirect
 * @param host the host that the request went to, as {@link #hostOf(URI)} spells it, if known
 */
public record HttpExchange(
        @Nullable String method,
        @Nullable String idempotencyKey,
        int status,
        Function<String, @Nullable String> header,
        boolean redirected,
        @Nullable String host) {

    /** The request header that lets a server recognise a repeated request. */
    public static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE", "QUERY");

    /** In lower case, which saves Spring's headers from making a copy at each look-up. */
    private static final String[] KEYS = {
        "idempotency-key", "x-idempotency-key", "paypal-request-id", "repeatability-request-id"
    };

    private static final List<String> PROXY_HEADERS = List.of(
            "Via",
            "X-Varnish",
            "X-Cache",
            "CF-Ray",
            "X-Envoy-Upstream-Service-Time",
            "X-Amz-Apigw-Id",
            "Apigw-Requestid");
    private static final Pattern PROXY_SERVERS = Pattern.compile(
            "(?i)envoy|varnish|nginx|openresty|cloudflare|cloudfront|awselb|haproxy|squid|kong|gateway|proxy");

    /** An exchange with no known redirect. */
    public HttpExchange(
            @Nullable String method,
            @Nullable String idempotencyKey,
            int status,
            Function<String, @Nullable String> header) {
        this(method, idempotencyKey, status, header, false, null);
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
                redirected,
                hostOf(request.uri()));
    }

    /** The host, with its port unless that is 80 or 443; null if the URI has none. */
    public static @Nullable String hostOf(URI uri) {
        // A name with an underscore, as containers have, is an authority but no host.
        String authority = uri.getRawAuthority();
        return authority == null ? null : hostOf(authority.substring(authority.lastIndexOf('@') + 1));
    }

    /** As {@link #hostOf(URI)}, from a name that may end in a colon and a port. */
    public static String hostOf(String hostAndPort) {
        boolean usual = hostAndPort.endsWith(":80") || hostAndPort.endsWith(":443");
        return (usual ? hostAndPort.substring(0, hostAndPort.lastIndexOf(':')) : hostAndPort).toLowerCase(Locale.ROOT);
    }

    /** The idempotency key among a request's headers, which are looked up in any case; null if it has none. */
    public static @Nullable String idempotencyKeyIn(Function<String, @Nullable String> header) {
        String keys = null;
        for (String name : KEYS) {
            String key = header.apply(name);
            keys = key == null ? keys : keys == null ? key : keys + " " + key;
        }
        return keys;
    }

    /** Whether the HTTP standard makes this method safe to repeat. */
    public static boolean isIdempotent(String method) {
        return IDEMPOTENT.contains(method);
    }

    /** Whether this is a redirect that a server may send after acting on the request, as 307 and 308 are not. */
    public static boolean followsExecution(int status) {
        return status >= 301 && status <= 303;
    }

    /** This exchange, with the host that it went to. */
    public HttpExchange to(@Nullable String name) {
        return new HttpExchange(method, idempotencyKey, status, header, redirected, name == null ? null : hostOf(name));
    }

    /** Whether it is a 503 in which the server itself names a time to come back. A proxy may say so after the request ran. */
    public boolean saysComeBackLater() {
        if (status != 503 || (header.apply("Retry-After") == null && header.apply("retry-after-ms") == null)) {
            return false;
        }
        String server = header.apply("Server");
        return PROXY_HEADERS.stream().allMatch(name -> header.apply(name) == null)
                && (server == null || !PROXY_SERVERS.matcher(server).find());
    }
}
