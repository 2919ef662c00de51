package dev.transientretry.spi;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.RetryContext;
import dev.transientretry.Task;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Turns what happens to one HTTP request into the facts of an {@link Effect}. A request is an effect unless its method is
 * idempotent. Outside a retried call every method does nothing. Thread-safe.
 */
public final class HttpEffect {

    private final Effect effect;
    private final String method;
    private final @Nullable String host;
    private final boolean mayChange;
    private volatile @Nullable String key;
    private volatile boolean sent;

    private HttpEffect(@Nullable RetryContext attempt, String method, @Nullable String host, @Nullable String key) {
        this.method = method;
        this.host = host;
        this.key = key;
        this.mayChange = attempt != null && !HttpExchange.isIdempotent(method);
        // A path or a query may hold a secret.
        this.effect = new Effect(
                attempt,
                mayChange
                        ? "an HTTP " + method + (host == null ? "" : " to " + host) + " that succeeded or may have"
                        : null,
                key);
    }

    /**
     * Records a request that is about to be sent.
     *
     * @param header looks up the first value of a request header, in any case
     * @throws java.util.concurrent.CancellationException as {@link Effect#begin(RetryContext, String, String)} does
     */
    public static HttpEffect begin(
            @Nullable RetryContext attempt,
            String method,
            @Nullable String host,
            Function<String, @Nullable String> header) {
        HttpEffect request =
                new HttpEffect(attempt, method, host, attempt == null ? null : HttpExchange.idempotencyKeyIn(header));
        request.effect.refuseIfLate();
        request.effect.awaited(true);
        request.effect.goesTo(host);
        return request;
    }

    /** Records a request that nobody watched, from what its failure or response tells. Its method must be known. */
    public static void discover(RetryContext attempt, HttpExchange exchange) {
        new HttpEffect(attempt, requireNonNull(exchange.method()), exchange.host(), exchange.idempotencyKey())
                .judge(exchange);
    }

    /** Whether the request is evidence, so that it matters how far it gets. */
    public boolean mayChangeSomething() {
        return mayChange;
    }

    /** The request's headers as they are now, since an interceptor may have added a key. */
    public void carries(Function<String, @Nullable String> header) {
        key = HttpExchange.idempotencyKeyIn(header);
        effect.carries(key);
    }

    /** The client has had a connection for the request, as shows when it takes the body. */
    public void sent() {
        sent = true;
    }

    /** The client followed a redirect, or may have. The first server may have acted, whatever the next one does. */
    public void redirected() {
        effect.answered();
    }

    /** A response came. */
    public void answered(Object response, HttpExchange exchange) {
        effect.awaited(false);
        judge(exchange);
        if (exchange.status() >= 300) {
            effect.goesTo(host);
            effect.explains(response);
            // For the exception that a client makes of the response, which may keep nothing of it but the status.
            effect.explains(new HttpExchange(method, key, exchange.status(), name -> null));
        }
    }

    /** The response's body is being awaited, or no longer is. */
    public void awaitsBody(boolean awaited) {
        effect.awaited(awaited);
    }

    /** The response's body, whose failures are then known to be this request's. */
    public InputStream reading(InputStream body) {
        return new FilterInputStream(body) {
            @Override
            public int read() throws IOException {
                return explaining(super::read);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return explaining(() -> super.read(into, offset, length));
            }
        };
    }

    /** Does something with the response, whose failure is then known to be this request's. */
    public <T> T explaining(Task<T, IOException> reading) throws IOException {
        try {
            return reading.call();
        } catch (IOException | RuntimeException failure) {
            effect.goesTo(host);
            effect.explains(failure);
            throw failure;
        }
    }

    /** The client threw, before or after a response came. */
    public void failed(Throwable failure) {
        effect.awaited(false);
        effect.goesTo(host);
        Fault fault = Fault.of(failure);
        // A client that has had a connection and then cannot connect was following a redirect, or trying again by
        // itself.
        // A failed handshake is the exception: the JDK's client takes the body while it is still shaking hands.
        if (sent && !Causes.anyIs(Causes.of(failure), List.of(SSLHandshakeException.class))) {
            effect.sent();
        }
        if (fault.status() == 401) {
            // Jetty throws this status.
            effect.refused();
        }
        // A failure that tells of another effect, such as a lost commit in the code that writes the body, is not ours.
        if (fault.effect() == null) {
            effect.failed(failure, fault);
        }
    }

    /** Sends a request of a blocking client, and reports how it came out. */
    public <R> R send(Task<R, IOException> request, Function<R, HttpExchange> reader) throws IOException {
        try {
            R response = request.call();
            answered(response, reader.apply(response));
            return response;
        } catch (IOException | RuntimeException failure) {
            failed(failure);
            throw failure;
        }
    }

    private void judge(HttpExchange exchange) {
        if (!exchange.redirected() && exchange.saysComeBackLater()) {
            effect.refused();
        } else {
            effect.answered(exchange.redirected() || exchange.status() < 300 ? 0 : exchange.status());
        }
    }
}
