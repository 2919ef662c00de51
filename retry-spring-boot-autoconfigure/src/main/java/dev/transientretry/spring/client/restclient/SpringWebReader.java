package dev.transientretry.spring.client.restclient;

import dev.transientretry.spi.Causes;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClientResponseException;

/**
 * Reads what RestClient and RestTemplate throw and return.
 *
 * <p>A {@code ResponseStatusException} is left alone: it is the application's answer to its own caller, not an answer
 * that it received, so only its cause can be transient.
 */
public final class SpringWebReader implements FaultReader {

    /** These exceptions keep the request's method and host in their message and nowhere else. */
    private static final Pattern METHOD = Pattern.compile(
            "(?:I/O error|\\d{3} [^:\"]*?) on ([A-Z]+) request for \"(?:\\w+://(?:[^/\"]*@)?([\\w.-]+(?::\\d+)?))?");

    SpringWebReader() {}

    @Override
    public List<Class<?>> types() {
        return List.of(
                ResponseEntity.class,
                ClientHttpResponse.class,
                RestClientResponseException.class,
                ResourceAccessException.class);
    }

    @Override
    public @Nullable HttpExchange exchange(Object candidate) {
        if (candidate instanceof RestClientResponseException failure) {
            return answer(inMessage(failure, 1), failure.getStatusCode(), failure.getResponseHeaders())
                    .to(inMessage(failure, 2));
        } else if (candidate instanceof ResourceAccessException failure) {
            return HttpExchange.unanswered(inMessage(failure, 1), null).to(inMessage(failure, 2));
        } else if (candidate instanceof ResponseEntity<?> entity) {
            return answer(null, entity.getStatusCode(), entity.getHeaders());
        }
        return candidate instanceof ClientHttpResponse response ? read(response) : null;
    }

    @Override
    public @Nullable Object body(Object response) {
        Object body = response instanceof ResponseEntity<?> entity ? entity.getBody() : null;
        return body instanceof InputStreamResource resource
                ? (Closeable) () -> resource.getInputStream().close()
                : body;
    }

    /** HttpURLConnection reads the status line only when asked, so a response may turn out to be a failure. */
    public static ClientHttpResponse withStatus(ClientHttpResponse response) throws IOException {
        try {
            response.getStatusCode();
            return response;
        } catch (IOException noStatus) {
            response.close();
            throw noStatus;
        }
    }

    static HttpExchange read(ClientHttpResponse response) {
        try {
            return answer(null, response.getStatusCode(), response.getHeaders());
        } catch (IOException noStatus) {
            return HttpExchange.unanswered(null, null);
        }
    }

    private static HttpExchange answer(@Nullable String method, HttpStatusCode status, @Nullable HttpHeaders headers) {
        return new HttpExchange(method, null, status.value(), name -> headers == null ? null : headers.getFirst(name));
    }

    private static @Nullable String inMessage(Throwable failure, int group) {
        Matcher matcher = METHOD.matcher(Causes.message(failure));
        return matcher.lookingAt() ? matcher.group(group) : null;
    }
}
