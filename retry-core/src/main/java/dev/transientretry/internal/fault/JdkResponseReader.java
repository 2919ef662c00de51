package dev.transientretry.internal.fault;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the responses of the JDK's HTTP client, and the statuses that HttpURLConnection throws. */
final class JdkResponseReader implements FaultReader {

    /** HttpURLConnection throws a bare IOException, with the status in its message and nowhere else. */
    private static final Pattern STATUS = Pattern.compile("Server returned HTTP response code: (\\d{3}) for URL");

    @Override
    public List<Class<?>> types() {
        return List.of(HttpResponse.class, IOException.class);
    }

    @Override
    public @Nullable HttpExchange exchange(Object candidate) {
        if (candidate instanceof IOException failure) {
            String message = failure.getMessage();
            Matcher status = message != null && message.startsWith("Server") ? STATUS.matcher(message) : null;
            return status != null && status.lookingAt()
                    ? new HttpExchange(null, null, Integer.parseInt(status.group(1)), name -> null)
                    : null;
        }
        if (!(candidate instanceof HttpResponse<?> response)) {
            return null;
        }
        // A redirect turns a POST into a GET, so the first request is the one that tells.
        HttpResponse<?> first = response;
        boolean redirected = false;
        while (first.previousResponse().isPresent()) {
            first = first.previousResponse().get();
            redirected |= HttpExchange.followsExecution(first.statusCode());
        }
        return new HttpExchange(
                first.request().method(),
                first.request()
                        .headers()
                        .firstValue(HttpExchange.IDEMPOTENCY_KEY)
                        .orElse(null),
                response.statusCode(),
                name -> response.headers().firstValue(name).orElse(null),
                redirected);
    }

    @Override
    public @Nullable Object body(Object candidate) {
        return candidate instanceof HttpResponse<?> response ? response.body() : null;
    }
}
