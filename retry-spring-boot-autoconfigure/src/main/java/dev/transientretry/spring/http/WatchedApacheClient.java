package dev.transientretry.spring.http;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.fault.HttpExchange;
import java.io.IOException;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.CloseableHttpResponse;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/** Stands in for an Apache client that is a bean. A built client takes no interceptor, and its failures name no method. */
final class WatchedApacheClient extends CloseableHttpClient implements Configurable {

    private final CloseableHttpClient client;

    private WatchedApacheClient(CloseableHttpClient client) {
        this.client = client;
    }

    /** Only the builder's own product, whose class nobody can name, so that the stand-in hides no type. */
    static Object watch(Object bean) {
        return bean.getClass().getName().equals("org.apache.hc.client5.http.impl.classic.InternalHttpClient")
                ? new WatchedApacheClient((CloseableHttpClient) bean)
                : bean;
    }

    @Override
    protected CloseableHttpResponse doExecute(
            @Nullable HttpHost target, ClassicHttpRequest request, @Nullable HttpContext given) throws IOException {
        HttpClientContext context = HttpClientContext.castOrCreate(given);
        return WatchedRequest.send(
                request.getMethod(),
                () -> keyOf(request),
                () -> send(target, request, context),
                response -> ApacheReader.read(response, wasRedirected(context)));
    }

    private CloseableHttpResponse send(@Nullable HttpHost target, ClassicHttpRequest request, HttpClientContext context)
            throws IOException {
        try {
            return CloseableHttpResponse.adapt(client.executeOpen(target, request, context));
        } catch (IOException failure) {
            AttemptScope frame = CurrentAttempt.current();
            if (frame != null && wasRedirected(context)) {
                WatchedRequest.ran(frame, request.getMethod(), keyOf(request));
            }
            throw failure;
        }
    }

    private static boolean wasRedirected(HttpClientContext context) {
        return context.getRedirectLocations().size() > 0;
    }

    private static @Nullable String keyOf(ClassicHttpRequest request) {
        return ApacheReader.value(request.getFirstHeader(HttpExchange.IDEMPOTENCY_KEY));
    }

    @Override
    public RequestConfig getConfig() {
        return ((Configurable) client).getConfig();
    }

    @Override
    public void close(CloseMode mode) {
        client.close(mode);
    }

    @Override
    public void close() throws IOException {
        client.close();
    }
}
