package dev.transientretry.spring.client.apache;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import org.apache.hc.client5.http.HttpResponseException;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** Reads the responses of Apache HttpClient 5, and the exception of its response handlers. Neither names a method. */
final class ApacheReader implements FaultReader {

    @Override
    public List<Class<?>> types() {
        return List.of(HttpResponse.class, HttpResponseException.class);
    }

    @Override
    public @Nullable HttpExchange exchange(Object candidate) {
        if (candidate instanceof HttpResponseException failure) {
            return new HttpExchange(null, null, failure.getStatusCode(), name -> null);
        }
        return candidate instanceof HttpResponse response ? read(response, false) : null;
    }

    static HttpExchange read(HttpResponse response, boolean redirected) {
        return new HttpExchange(
                null, null, response.getCode(), name -> value(response.getFirstHeader(name)), redirected, null);
    }

    static @Nullable String value(@Nullable Header header) {
        return header == null ? null : header.getValue();
    }
}
