package dev.transientretry.spring.http;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.Retrier;
import dev.transientretry.VoidTask;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spring.client.WatchesRequests;
import dev.transientretry.spring.client.restclient.SpringWebReader;
import dev.transientretry.spring.client.restclient.WatchedFactory;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;
import org.springframework.util.ReflectionUtils;

/**
 * Retries single requests of a RestClient or RestTemplate. Immutable and thread-safe.
 *
 * <p>GET, HEAD, OPTIONS, TRACE, QUERY, PUT, DELETE and any request with an idempotency key are retried after every
 * transient fault; other requests only when they did not run. Each attempt sends the same body, and runs the
 * interceptors after this one again. On giving up, the last response is returned or the last failure thrown.
 *
 * <p>Spring holds a request's body in memory for any interceptor, so keep large uploads on a client without one.
 */
public final class RetryInterceptor implements ClientHttpRequestInterceptor, WatchesRequests {

    private final Retrier retrier;
    private final boolean addKey;
    private final @Nullable VoidTask<IOException> hook;
    private final TokenRefresh tokens = new TokenRefresh();

    /** A hook that is itself answered 401 through this interceptor must not wait for its own end. */
    private volatile @Nullable Thread refreshingThread;

    /** An interceptor that retries under the retrier's policy, and spends its budget. */
    public RetryInterceptor(Retrier retrier) {
        this(requireNonNull(retrier, "retrier"), false, null);
    }

    private RetryInterceptor(Retrier retrier, boolean addKey, @Nullable VoidTask<IOException> hook) {
        this.retrier = retrier;
        this.addKey = addKey;
        this.hook = hook;
    }

    /**
     * A copy that gives each POST or PATCH without an {@code Idempotency-Key} a random one, the same on all attempts,
     * and so retries it like a GET. Use it only if the server honours that header.
     */
    public RetryInterceptor withIdempotencyKey() {
        return new RetryInterceptor(retrier, true, hook);
    }

    /**
     * A copy that answers a 401 by running the hook and sending the request once more. Requests that were sent with
     * the same token share one run of the hook, and its failure. The token must be set by an interceptor that comes
     * after this one.
     */
    public RetryInterceptor withTokenRefresh(VoidTask<IOException> refresh) {
        return new RetryInterceptor(retrier, addKey, requireNonNull(refresh, "refresh"));
    }

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        return retrier.call(new Request(request, body, LaterInterceptors.repeatable(execution)));
    }

    private final class Request extends RetriedRequest<ClientHttpResponse> {

        private final HttpRequest request;
        private final byte[] body;
        private final ClientHttpRequestExecution execution;

        Request(HttpRequest request, byte[] body, ClientHttpRequestExecution execution) {
            super(retrier, request.getMethod(), request.getURI(), request.getHeaders(), addKey);
            this.request = request;
            this.body = body;
            this.execution = execution;
        }

        @Override
        public ClientHttpResponse call() throws IOException {
            ClientHttpResponse response = sendWithToken();
            return mayWaitAfter(response.getStatusCode()) ? new ReadAheadResponse(response) : response;
        }

        private ClientHttpResponse sendWithToken() throws IOException {
            if (hook == null || Thread.currentThread().equals(refreshingThread)) {
                return send();
            }
            TokenRefresh.Round round = tokens.round();
            try {
                ClientHttpResponse response = send();
                if (!needsToken(response, response.getStatusCode().value())) {
                    return response;
                }
                response.close();
            } catch (IOException failure) {
                // Jetty may throw a 401.
                if (!needsToken(failure, Fault.of(failure).status())) {
                    throw failure;
                }
            }
            await(round.refresh(() -> run(hook, round)));
            return send();
        }

        private ClientHttpResponse send() throws IOException {
            // What later interceptors add to one attempt's headers must not pile up on the next one's.
            HttpHeaders headers = copyOf(request.getHeaders());
            addKeyTo(headers);
            HttpRequest attempt = new HttpRequestWrapper(request) {
                @Override
                public HttpHeaders getHeaders() {
                    return headers;
                }
            };
            if (request.getAttributes().containsKey(WatchedFactory.WATCHED)) {
                return SpringWebReader.withStatus(execution.execute(attempt, body));
            }
            HttpEffect effect = HttpEffect.begin(
                    AttemptBinding.current(), request.getMethod().name(), host(), headers::getFirst);
            try {
                ClientHttpResponse response = SpringWebReader.withStatus(execution.execute(attempt, body));
                return WatchedFactory.answered(effect, attempt, response);
            } catch (IOException | RuntimeException failure) {
                if (!LaterInterceptors.passedOn(failure)) {
                    effect.sent();
                }
                effect.failed(failure);
                throw failure;
            } finally {
                effect.carries(headers::getFirst);
            }
        }

        private void run(VoidTask<IOException> refresh, TokenRefresh.Round round) {
            Throwable failure = null;
            refreshingThread = Thread.currentThread();
            try {
                refresh.run();
            } catch (Throwable thrown) {
                failure = thrown;
            }
            refreshingThread = null;
            round.end(failure);
        }

        private void await(Future<?> refresh) throws IOException {
            try {
                refresh.get();
                refreshEnded(null, null);
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
                throw new IOException("Interrupted while the token was being refreshed", interrupt);
            } catch (ExecutionException wrapper) {
                Throwable failure = requireNonNull(wrapper.getCause());
                refreshEnded(AttemptBinding.current(), failure);
                if (failure instanceof IOException checked) {
                    throw checked;
                }
                ReflectionUtils.rethrowRuntimeException(failure);
            }
        }
    }
}
