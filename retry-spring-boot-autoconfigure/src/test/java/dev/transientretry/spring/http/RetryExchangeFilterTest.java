package dev.transientretry.spring.http;

import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Retrier;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Received;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.InputStreamResource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

class RetryExchangeFilterTest extends RequestRetryContract {

    @Override
    Client client(Retrier retrier) {
        WebClient client = webClient(retrier);
        return (method, url, key) -> {
            WebClient.RequestBodySpec request = client.method(method).uri(url);
            if (key != null) {
                request.header("Idempotency-Key", key);
            }
            return (hasBody(method) ? request.bodyValue("order") : request)
                    .exchangeToMono(response -> response.toEntity(String.class))
                    .block();
        };
    }

    @Test
    void aBodyThatCanBeReadOnceIsSentWholeOnEveryAttemptByEveryConnector() throws Exception {
        try (Transports transports = new Transports(ofSeconds(30), ofSeconds(30))) {
            for (ClientHttpConnector connector : transports.connectors.values()) {
                WebClient client = webClient(calls.retrier)
                        .mutate()
                        .clientConnector(connector)
                        .build();
                Queue<String> once = new ArrayDeque<>(List.of("read once"));
                DataBuffer buffer = DefaultDataBufferFactory.sharedInstance.wrap("read once".getBytes(UTF_8));
                for (WebClient.RequestHeadersSpec<?> request : List.of(
                        client.put().bodyValue(stream("read once".getBytes(UTF_8))),
                        client.put().body(Mono.fromSupplier(once::poll), String.class),
                        client.put().body(BodyInserters.fromDataBuffers(Flux.just(buffer))))) {
                    serve(status(429), OK);
                    ((WebClient.UriSpec<?>) request)
                            .uri(server.url())
                            .exchangeToMono(Mono::just)
                            .block();
                    assertThat(server.received())
                            .as("%s: %s", connector, calls.last())
                            .extracting(Received::body)
                            .containsExactly("read once", "read once");
                }
            }
        }
    }

    @Test
    void aStreamTooLongToKeepIsNotSentAgain() throws IOException {
        serve(status(503), OK);
        assertThatThrownBy(() -> put(stream(new byte[RecordedBody.MOST_BYTES + 1])))
                .isInstanceOf(WebClientResponseException.ServiceUnavailable.class);
        assertThat(server.received()).extracting(Received::length).containsExactly(RecordedBody.MOST_BYTES + 1L);
        assertThat(calls.ending()).isEqualTo("unsafe after 1");
    }

    @Test
    void aStreamTooLongToKeepIsNotSentAgainWithANewTokenEither() throws IOException {
        AtomicInteger refreshes = new AtomicInteger();
        options.refresh = refreshes::incrementAndGet;
        serve(status(401), OK);
        assertThatThrownBy(() -> put(stream(new byte[RecordedBody.MOST_BYTES + 1])))
                .isInstanceOf(WebClientResponseException.Unauthorized.class);
        assertThat(server.received()).hasSize(1);
        assertThat(refreshes).hasValue(1);
    }

    @Test
    void aStreamThatBrokeOffIsNotSentAgain() throws IOException {
        serve(OK);
        Flux<String> broken = Flux.concat(Mono.just("half"), Mono.error(new SocketException("reset")));
        assertThatThrownBy(() -> webClient(calls.retrier)
                        .put()
                        .uri(server.url())
                        .body(broken, String.class)
                        .retrieve()
                        .toBodilessEntity()
                        .block())
                .hasRootCauseInstanceOf(SocketException.class);
        assertThat(calls.ending()).isEqualTo("unsafe after 1");
    }

    @Test
    void aStreamThatWasNeverReadIsRetried() throws IOException {
        serve(OK);
        server.close();
        assertThatThrownBy(() -> put(stream(new byte[RecordedBody.MOST_BYTES + 1])))
                .hasRootCauseInstanceOf(ConnectException.class);
        assertThat(calls.ending()).isEqualTo("exhausted after 3");
    }

    @Test
    void aSingleValueOfAnySizeIsSentAgain() throws IOException {
        serve(status(429), OK);
        put(new byte[3_000_000]);
        assertThat(server.received()).extracting(Received::length).containsExactly(3_000_000L, 3_000_000L);
    }

    @Test
    void aMultipartBodyKeepsItsBoundary() throws IOException {
        serve(status(429), OK);
        webClient(calls.retrier)
                .post()
                .uri(server.url())
                .body(BodyInserters.fromMultipartData("item", "tea"))
                .retrieve()
                .toBodilessEntity()
                .block();
        Received second = server.received().get(1);
        assertThat(second.body())
                .isEqualTo(server.received().get(0).body())
                .contains("tea", second.headers().getContentType().getParameter("boundary"));
    }

    @Test
    void aLastErrorBodyPastWhatIsReadAheadFailsItsReaderAndIsNotCutShort() throws IOException {
        serve(FaultServer.body(503, "x".repeat(600_000)));
        assertThatThrownBy(() -> send(HttpMethod.GET)).isInstanceOf(DataBufferLimitException.class);
    }

    @Test
    void eachSubscriberMakesARequestWithItsOwnKey() throws IOException {
        options.addKey = true;
        serve(OK);
        webClient(calls.retrier)
                .post()
                .uri(server.url())
                .retrieve()
                .toBodilessEntity()
                .repeat(1)
                .blockLast();
        assertThat(server.received())
                .extracting(Received::key)
                .hasSize(2)
                .doesNotContainNull()
                .doesNotHaveDuplicates();
    }

    @Test
    void aRefreshThatIsItselfUnauthorizedDoesNotWaitForItself() throws IOException {
        serve(status(401));
        AtomicReference<WebClient> client = new AtomicReference<>();
        Mono<?> refresh = Mono.defer(() -> client.get().post().retrieve().toBodilessEntity());
        client.set(WebClient.builder()
                .baseUrl(server.url())
                .filter(new RetryExchangeFilter(calls.retrier).withTokenRefresh(refresh))
                .build());
        assertThatThrownBy(
                        () -> client.get().get().retrieve().toBodilessEntity().block())
                .isInstanceOf(WebClientResponseException.Unauthorized.class);
        assertThat(server.methods()).containsExactly("GET", "POST");
    }

    private void put(Object body) {
        webClient(calls.retrier)
                .put()
                .uri(server.url())
                .bodyValue(body)
                .retrieve()
                .toBodilessEntity()
                .block();
    }

    private static InputStreamResource stream(byte[] bytes) {
        return new InputStreamResource(new ByteArrayInputStream(bytes));
    }

    private WebClient webClient(Retrier retrier) {
        ConnectionProvider pool = ConnectionProvider.create("test", options.connections);
        toClose.add(pool::dispose);
        RetryExchangeFilter filter = new RetryExchangeFilter(retrier);
        filter = options.addKey ? filter.withIdempotencyKey() : filter;
        filter = options.refresh == null ? filter : filter.withTokenRefresh(Mono.fromRunnable(options.refresh));
        return WebClient.builder()
                .clientConnector(new ReactorClientHttpConnector(HttpClient.create(pool)))
                .filter(filter)
                .filter((request, next) -> next.exchange(
                        ClientRequest.from(request).headers(options.laterStep).build()))
                .build();
    }
}
