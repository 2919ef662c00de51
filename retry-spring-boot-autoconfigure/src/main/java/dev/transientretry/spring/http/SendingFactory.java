package dev.transientretry.spring.http;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.fault.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.StreamingHttpOutputMessage;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Notices that a request's body has gone out. A client that then fails to connect was following a redirect, or trying
 * again by itself, though its failure looks like that of a request that never left.
 */
record SendingFactory(ClientHttpRequestFactory factory) implements ClientHttpRequestFactory {

    @Override
    public ClientHttpRequest createRequest(URI uri, HttpMethod method) throws IOException {
        ClientHttpRequest request = factory.createRequest(uri, method);
        AttemptScope frame = HttpExchange.isIdempotent(method.name()) ? null : CurrentAttempt.current();
        return frame != null && request instanceof StreamingHttpOutputMessage ? new Request(request, frame) : request;
    }

    private static final class Request implements ClientHttpRequest, StreamingHttpOutputMessage {
        private final ClientHttpRequest request;
        private final AttemptScope frame;
        private volatile boolean written;

        Request(ClientHttpRequest request, AttemptScope frame) {
            this.request = request;
            this.frame = frame;
        }

        @Override
        public void setBody(Body body) {
            ((StreamingHttpOutputMessage) request).setBody(new Body() {
                @Override
                public void writeTo(OutputStream out) throws IOException {
                    body.writeTo(out);
                    written = true;
                }

                @Override
                public boolean repeatable() {
                    return body.repeatable();
                }
            });
        }

        @Override
        public ClientHttpResponse execute() throws IOException {
            ClientHttpResponse response;
            try {
                response = request.execute();
            } catch (IOException | RuntimeException failure) {
                // Jetty takes a body before it has connected, so a client's own record comes first.
                if (Redirects.areRecordedBy(request)
                        ? Redirects.follow(request)
                        : written && WatchedRequest.hidesEarlierHop(failure)) {
                    keepAsEvidence();
                }
                throw failure;
            }
            if (Redirects.follow(request)) {
                keepAsEvidence();
            }
            return response;
        }

        private void keepAsEvidence() {
            WatchedRequest.ran(frame, getMethod().name(), getHeaders().getFirst(HttpExchange.IDEMPOTENCY_KEY));
        }

        @Override
        public OutputStream getBody() throws IOException {
            return request.getBody();
        }

        @Override
        public HttpMethod getMethod() {
            return request.getMethod();
        }

        @Override
        public URI getURI() {
            return request.getURI();
        }

        @Override
        public HttpHeaders getHeaders() {
            return request.getHeaders();
        }

        @Override
        public Map<String, Object> getAttributes() {
            return request.getAttributes();
        }
    }
}
