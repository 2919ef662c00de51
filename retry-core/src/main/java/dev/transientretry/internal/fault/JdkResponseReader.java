package dev.transientretry.internal.fault;

import dev.transientretry.spi.Causes;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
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
            String message = Causes.message(failure);
            Matcher status = message.startsWith("Server") ? STATUS.matcher(message) : null;
            return status != null && status.lookingAt()
                    ? new HttpExchange(null, null, Integer.parseInt(status.group(1)), name -> null)
                    : null;
        }
        return candidate instanceof HttpResponse<?> response ? HttpExchange.of(response) : null;
    }

    @Override
    public @Nullable Object body(Object candidate) {
        return candidate instanceof HttpResponse<?> response ? response.body() : null;
    }
}
