package dev.transientretry.spring.http;

import dev.transientretry.Idempotent;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.internal.engine.Operation;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spring.client.Redirects;
import java.io.IOException;
import java.net.URI;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.util.StringUtils;

/**
 * What the interceptor and the filter share: one request, and all that the engine must know to retry it.
 *
 * @param <T> what an attempt returns
 */
abstract class RetriedRequest<T> implements Operation<T, IOException> {

    /** The most of an error body that is read ahead, which is also the most that WebClient reads by default. */
    static final int MOST_ERROR_BYTES = 256 * 1024;

    private final Retrier retrier;
    private final URI uri;
    private final @Nullable String addedKey;
    private final boolean repeatable;
    private volatile boolean refreshed;

    RetriedRequest(Retrier retrier, HttpMethod method, URI uri, HttpHeaders headers, boolean addKey) {
        boolean asItIs = HttpExchange.isIdempotent(method.name())
                || StringUtils.hasText(HttpExchange.idempotencyKeyIn(headers::getFirst));
        this.retrier = retrier;
        this.uri = uri;
        this.addedKey = addKey && !asItIs ? UUID.randomUUID().toString() : null;
        this.repeatable = asItIs || addKey;
    }

    @Override
    public final Idempotent idempotent(Idempotent declared) {
        return declared == Idempotent.AUTO && repeatable ? Idempotent.TRUE : declared;
    }

    @Override
    public final @Nullable String host() {
        return HttpExchange.hostOf(uri);
    }

    /** Sending a request again does nothing in the caller's transaction, whatever state that is in. */
    @Override
    public final boolean joinsTransaction() {
        return false;
    }

    @Override
    public final boolean sharesCallersState() {
        return false;
    }

    /** Spring 6.2 has no such method. */
    static HttpHeaders copyOf(HttpHeaders headers) {
        HttpHeaders copy = new HttpHeaders();
        headers.forEach(copy::addAll);
        return copy;
    }

    final void addKeyTo(HttpHeaders headers) {
        if (addedKey != null) {
            headers.set(HttpExchange.IDEMPOTENCY_KEY, addedKey);
        }
    }

    /** Whether a wait may follow this answer, during which its connection should be back in the pool. */
    final boolean mayWaitAfter(HttpStatusCode status) {
        return status.isError() && retrier.policy().retryOnStatus().contains(status.value());
    }

    /** Whether this answer calls for a new token. A request gets one refresh, however many attempts it makes. */
    final boolean needsToken(Object response, int status) {
        return status == 401 && !refreshed && (repeatable || !Redirects.precede(response));
    }

    /**
     * Takes note of how the refresh ended. Its failure becomes the attempt's, but the method that it names is not that
     * of this request.
     */
    final void refreshEnded(@Nullable RetryContext attempt, @Nullable Throwable failure) {
        refreshed = failure == null;
        if (failure != null) {
            Effect.harmless(attempt).explains(failure);
        }
    }
}
