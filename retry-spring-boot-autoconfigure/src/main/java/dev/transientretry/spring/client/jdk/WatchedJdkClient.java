package dev.transientretry.spring.client.jdk;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spring.client.WatchesRequests;
import jakarta.persistence.Version;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Stands in for a JDK client that is a bean. That client has no interceptors, and its failures name no method. */
@SuppressWarnings("MissingOverride")
final class WatchedJdkClient extends HttpClient implements WatchesRequests {

    private final HttpClient client;

    private WatchedJdkClient(HttpClient client) {
        this.client = client;
    }

    /** A mock or a subclass of the user's is left alone, since the stand-in would hide its type. */
    static @Nullable Object watch(Object bean) {
        return bean instanceof HttpClient client && bean.getClass().getName().startsWith("jdk.internal.")
                ? new WatchedJdkClient(client)
                : null;
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
            throws IOException, InterruptedException {
        HttpEffect effect = begin(AttemptBinding.current(), request);
        try {
            HttpResponse<T> response = client.send(noticing(request, effect), noticing(handler, effect));
            effect.answered(response, HttpExchange.of(response));
            return response;
        } catch (IOException | InterruptedException | RuntimeException failure) {
            effect.failed(failure);
            throw failure;
        }
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, BodyHandler<T> handler) {
        return sendAsync(request, handler, null);
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request, BodyHandler<T> handler, @Nullable PushPromiseHandler<T> pushes) {
        RetryContext attempt = AttemptBinding.current();
        if (attempt == null) {
            return client.sendAsync(request, handler, pushes);
        }
        HttpEffect effect = begin(attempt, request);
        // The client's futures pass a cancel on to the exchange, derived ones too.
        return AttemptBinding.carry(
                attempt,
                client.sendAsync(noticing(request, effect), noticing(handler, effect), pushes)
                        .whenComplete((response, failure) -> {
                            if (failure == null) {
                                effect.answered(response, HttpExchange.of(response));
                            } else {
                                effect.failed(
                                        failure instanceof CompletionException && failure.getCause() != null
                                                ? failure.getCause()
                                                : failure);
                            }
                        }));
    }

    private static HttpEffect begin(@Nullable RetryContext attempt, HttpRequest request) {
        return HttpEffect.begin(
                attempt,
                request.method(),
                HttpExchange.hostOf(request.uri()),
                name -> request.headers().firstValue(name).orElse(null));
    }

    @SuppressWarnings("unchecked") // The JDK's handler gives a plain InputStream, and so does this.
    private static <T> BodyHandler<T> noticing(BodyHandler<T> handler, HttpEffect effect) {
        return response -> {
            effect.sent();
            return HttpResponse.BodySubscribers.mapping(
                    handler.apply(response),
                    body -> body instanceof InputStream stream
                                    && body.getClass().getName().startsWith("jdk.")
                            ? (T) effect.reading(stream)
                            : body);
        };
    }

    /** The client asks for the body only once it has a connection. */
    private HttpRequest noticing(HttpRequest request, HttpEffect effect) {
        BodyPublisher body = request.bodyPublisher().orElse(null);
        if (body == null || !effect.mayChangeSomething() || followRedirects() == Redirect.NEVER) {
            return request;
        }
        BodyPublisher noticed = new BodyPublisher() {
            @Override
            public long contentLength() {
                return body.contentLength();
            }

            @Override
            public void subscribe(Flow.Subscriber<? super ByteBuffer> connection) {
                effect.sent();
                body.subscribe(connection);
            }
        };
        return HttpRequest.newBuilder(request, (name, value) -> true)
                .method(request.method(), noticed)
                .build();
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return client.cookieHandler();
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return client.connectTimeout();
    }

    @Override
    public Redirect followRedirects() {
        return client.followRedirects();
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return client.proxy();
    }

    @Override
    public SSLContext sslContext() {
        return client.sslContext();
    }

    @Override
    public SSLParameters sslParameters() {
        return client.sslParameters();
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return client.authenticator();
    }

    @Override
    public Version version() {
        return client.version();
    }

    @Override
    public Optional<Executor> executor() {
        return client.executor();
    }

    @Override
    public WebSocket.Builder newWebSocketBuilder() {
        return client.newWebSocketBuilder();
    }

    // Java 21 added the five below. They override there, and are called only there.

    public void close() {
        callSince21("close");
    }

    public void shutdown() {
        callSince21("shutdown");
    }

    public void shutdownNow() {
        callSince21("shutdownNow");
    }

    public boolean isTerminated() {
        return Boolean.TRUE.equals(callSince21("isTerminated"));
    }

    public boolean awaitTermination(Duration duration) {
        return Boolean.TRUE.equals(callSince21("awaitTermination", duration));
    }

    /** On Java 17 there is nothing to call, though Spring finds {@code close} here and calls it at shutdown. */
    private @Nullable Object callSince21(String name, Object... arguments) {
        Method method = ReflectionUtils.findMethod(HttpClient.class, name, (Class<?>[]) null);
        return method == null ? null : ReflectionUtils.invokeMethod(method, client, arguments);
    }
}
