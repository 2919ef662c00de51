package dev.transientretry.spring.client.apache;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spring.client.WatchesRequests;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hc.client5.http.config.Configurable;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.CloseableHttpResponse;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/** Stands in for an Apache client that is a bean. A built client takes no interceptor, and its failures name no method. */
final class WatchedApacheClient extends CloseableHttpClient implements Configurable, WatchesRequests {

    private final CloseableHttpClient client;

    private WatchedApacheClient(CloseableHttpClient client) {
        this.client = client;
    }

    /** Only the builder's own product, whose class nobody can name, so that the stand-in hides no type. */
    static @Nullable Object watch(Object bean) {
        return bean.getClass().getName().equals("org.apache.hc.client5.http.impl.classic.InternalHttpClient")
                ? new WatchedApacheClient((CloseableHttpClient) bean)
                : null;
    }

    @Override
    protected CloseableHttpResponse doExecute(
            @Nullable HttpHost target, ClassicHttpRequest request, @Nullable HttpContext given) throws IOException {
        HttpClientContext context = HttpClientContext.castOrCreate(given);
        HttpEffect effect = HttpEffect.begin(
                AttemptBinding.current(),
                request.getMethod(),
                target == null ? null : HttpExchange.hostOf(target.toHostString()),
                name -> ApacheReader.value(request.getFirstHeader(name)));
        return effect.send(
                () -> {
                    try {
                        return reading(
                                CloseableHttpResponse.adapt(client.executeOpen(target, request, context)), effect);
                    } catch (IOException | RuntimeException failure) {
                        if (context.getResponse() != null) {
                            // It failed at another address, in a retry of its own, or in a response interceptor.
                            effect.redirected();
                        }
                        throw failure;
                    }
                },
                response -> ApacheReader.read(
                        response, context.getRedirectLocations().size() > 0));
    }

    private static CloseableHttpResponse reading(CloseableHttpResponse response, HttpEffect effect) {
        if (response.getEntity() != null) {
            response.setEntity(new HttpEntityWrapper(response.getEntity()) {
                @Override
                public InputStream getContent() throws IOException {
                    return effect.reading(super.getContent());
                }
            });
        }
        return response;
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
