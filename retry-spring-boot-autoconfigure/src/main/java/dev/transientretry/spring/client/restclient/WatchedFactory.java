package dev.transientretry.spring.client.restclient;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spring.client.Redirects;
import dev.transientretry.spring.client.StandIn;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/** Watches requests beneath all interceptors, where each one is what goes to the server and each failure is its own. */
public record WatchedFactory(ClientHttpRequestFactory factory) implements ClientHttpRequestFactory {

    /** The request attribute which tells an interceptor that the request is watched beneath it. */
    public static final String WATCHED = WatchedFactory.class.getName();

    @Override
    public ClientHttpRequest createRequest(URI uri, HttpMethod method) throws IOException {
        return watch(factory.createRequest(uri, method));
    }

    static boolean isWatched(@Nullable Object factoryOrRequest) {
        return factoryOrRequest instanceof WatchedFactory
                || factoryOrRequest instanceof StandIn
                || factoryOrRequest instanceof Request;
    }

    static ClientHttpRequest watch(ClientHttpRequest request) {
        RetryContext attempt = AttemptBinding.current();
        if (attempt == null) {
            return request;
        }
        return request instanceof StreamingHttpOutputMessage
                ? new StreamingRequest(request, attempt)
                : new Request(request, attempt);
    }

    /** Reports the response that a request of Spring's got, and returns the one to pass on. */
    public static ClientHttpResponse answered(
            HttpEffect effect, org.springframework.http.HttpRequest request, ClientHttpResponse response) {
        HttpExchange answer = SpringWebReader.read(response);
        if (effect.mayChangeSomething()
                && answer.status() >= 300
                && (Redirects.follow(request) || Redirects.precede(response))) {
            effect.redirected();
        }
        effect.answered(response, answer);
        return answer.status() < 300 ? new WatchedResponse(response, effect) : response;
    }

    /** Reports the failure that a request of Spring's ended in. */
    static void failed(HttpEffect effect, ClientHttpRequest request, Throwable failure) {
        if (Redirects.follow(request)) {
            effect.redirected();
        }
        effect.failed(failure);
    }

    private static class Request extends HttpRequestWrapper implements ClientHttpRequest {

        final ClientHttpRequest request;
        volatile boolean bodyTaken;
        private final RetryContext attempt;

        Request(ClientHttpRequest request, RetryContext attempt) {
            super(request);
            this.request = request;
            this.attempt = attempt;
        }

        @Override
        public OutputStream getBody() throws IOException {
            return request.getBody();
        }

        @Override
        public ClientHttpResponse execute() throws IOException {
            HttpEffect effect = HttpEffect.begin(
                    attempt, getMethod().name(), HttpExchange.hostOf(getURI()), getHeaders()::getFirst);
            try {
                ClientHttpResponse response = SpringWebReader.withStatus(request.execute());
                return answered(effect, request, response);
            } catch (IOException | RuntimeException failure) {
                // Jetty takes a body before it has connected, so a client's own record of redirects comes first.
                if (bodyTaken && !Redirects.areRecordedBy(request)) {
                    effect.sent();
                }
                failed(effect, request, failure);
                throw failure;
            }
        }
    }

    private static final class StreamingRequest extends Request implements StreamingHttpOutputMessage {

        StreamingRequest(ClientHttpRequest request, RetryContext attempt) {
            super(request, attempt);
        }

        @Override
        public void setBody(Body body) {
            ((StreamingHttpOutputMessage) request).setBody(new Body() {
                @Override
                public void writeTo(OutputStream out) throws IOException {
                    body.writeTo(out);
                    bodyTaken = true;
                }

                @Override
                public boolean repeatable() {
                    return body.repeatable();
                }
            });
        }
    }
}
