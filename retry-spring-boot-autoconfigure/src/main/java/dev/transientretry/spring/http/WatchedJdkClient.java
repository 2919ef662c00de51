package dev.transientretry.spring.http;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.fault.HttpExchange;
import java.io.IOException;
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
final class WatchedJdkClient extends HttpClient {

    private final HttpClient client;

    private WatchedJdkClient(HttpClient client) {
        this.client = client;
    }

    /** A mock or a subclass of the user's is left alone, since the stand-in would hide its type. */
    static Object watch(Object bean) {
        return bean instanceof HttpClient client && bean.getClass().getName().startsWith("jdk.internal.")
                ? new WatchedJdkClient(client)
                : bean;
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
            throws IOException, InterruptedException {
        WatchedRequest watched = begin(request);
        try {
            HttpResponse<T> response = client.send(noticing(request, watched), handler);
            end(watched, response, null);
            return response;
        } catch (IOException | RuntimeException failure) {
            end(watched, null, failure);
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
        WatchedRequest watched = begin(request);
        CompletableFuture<HttpResponse<T>> answer = client.sendAsync(noticing(request, watched), handler, pushes);
        // The client's futures pass a cancel on to the exchange, derived ones too.
        return watched == null ? answer : answer.whenComplete((response, failure) -> end(watched, response, failure));
    }

    private static @Nullable WatchedRequest begin(HttpRequest request) {
        AttemptScope frame = CurrentAttempt.current();
        return frame == null
                ? null
                : new WatchedRequest(
                        frame,
                        request.method(),
                        request.headers()
                                .firstValue(HttpExchange.IDEMPOTENCY_KEY)
                                .orElse(null));
    }

    /** The client asks for the body only once it has a connection. */
    private HttpRequest noticing(HttpRequest request, @Nullable WatchedRequest watched) {
        BodyPublisher body = request.bodyPublisher().orElse(null);
        if (body == null || watched == null || !watched.isEvidence() || followRedirects() == Redirect.NEVER) {
            return request;
        }
        BodyPublisher noticed = new BodyPublisher() {
            @Override
            public long contentLength() {
                return body.contentLength();
            }

            @Override
            public void subscribe(Flow.Subscriber<? super ByteBuffer> connection) {
                watched.sending();
                body.subscribe(connection);
            }
        };
        return HttpRequest.newBuilder(request, (name, value) -> true)
                .method(request.method(), noticed)
                .build();
    }

    private static void end(
            @Nullable WatchedRequest watched, @Nullable HttpResponse<?> response, @Nullable Throwable failure) {
        if (watched != null && response != null) {
            watched.answered(
                    response,
                    new HttpExchange(
                            null,
                            null,
                            response.statusCode(),
                            name -> response.headers().firstValue(name).orElse(null)));
        } else if (watched != null && failure != null) {
            watched.failed(
                    failure instanceof CompletionException && failure.getCause() != null
                            ? failure.getCause()
                            : failure);
        }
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
