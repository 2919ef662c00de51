package dev.transientretry.spi;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.RetryContext;
import dev.transientretry.Task;
import java.io.IOException;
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
    private final boolean mayChange;
    private volatile boolean sent;

    private HttpEffect(@Nullable RetryContext attempt, String method, @Nullable String idempotencyKey) {
        this.mayChange = attempt != null && !HttpExchange.isIdempotent(method);
        this.effect = new Effect(
                attempt, mayChange ? "an HTTP " + method + " that succeeded or may have" : null, idempotencyKey);
    }

    /**
     * Records a request that is about to be sent.
     *
     * @param header looks up the first value of a request header
     * @throws java.util.concurrent.CancellationException as {@link Effect#begin(RetryContext, String, String)} does
     */
    public static HttpEffect begin(
            @Nullable RetryContext attempt, String method, Function<String, @Nullable String> header) {
        HttpEffect request = new HttpEffect(attempt, method, HttpExchange.idempotencyKeyIn(header));
        request.effect.refuseIfLate();
        return request;
    }

    /** Records a request that nobody watched, from what its failure or response tells. Its method must be known. */
    public static void discover(RetryContext attempt, HttpExchange exchange) {
        new HttpEffect(attempt, requireNonNull(exchange.method()), exchange.idempotencyKey()).answered(exchange);
    }

    /** Whether the request is evidence, so that it matters how far it gets. */
    public boolean mayChangeSomething() {
        return mayChange;
    }

    /** The request's headers as they are now, since an interceptor may have added a key. */
    public void carries(Function<String, @Nullable String> header) {
        effect.carries(HttpExchange.idempotencyKeyIn(header));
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
        answered(exchange);
        if (exchange.status() >= 400) {
            effect.explains(response);
        }
    }

    /** The client threw, before or after a response came. */
    public void failed(Throwable failure) {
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

    private void answered(HttpExchange exchange) {
        if (exchange.wasRefused()) {
            effect.refused();
        } else {
            effect.answered();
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
}
