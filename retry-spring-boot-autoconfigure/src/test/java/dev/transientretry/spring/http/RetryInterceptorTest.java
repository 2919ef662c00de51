package dev.transientretry.spring.http;

import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Retrier;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Received;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.junit.jupiter.api.Test;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.mock.http.client.MockClientHttpResponse;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

class RetryInterceptorTest extends RequestRetryContract {

    @Override
    Client client(Retrier retrier) {
        RestClient client = restClient(retrier);
        return (method, url, key) -> {
            RestClient.RequestBodySpec request = client.method(method).uri(url);
            if (key != null) {
                request.header("Idempotency-Key", key);
            }
            return (hasBody(method) ? request.body("order") : request)
                    .retrieve()
                    .onStatus(status -> true, (sent, response) -> {})
                    .toEntity(String.class);
        };
    }

    @Test
    void aStreamIsSentWholeOnEveryAttempt() throws IOException {
        serve(status(503), OK);
        restClient(calls.retrier)
                .put()
                .uri(server.url())
                .body(new InputStreamResource(new ByteArrayInputStream("read once".getBytes(UTF_8))))
                .retrieve()
                .toBodilessEntity();
        assertThat(server.received()).extracting(Received::body).containsExactly("read once", "read once");
    }

    @Test
    void aLastErrorBodyPastWhatIsReadAheadIsStillWhole() throws IOException {
        serve(FaultServer.body(503, "x".repeat(600_000)));
        assertThat(send(HttpMethod.GET).getBody()).hasSize(600_000);
    }

    @Test
    @SuppressWarnings("removal")
    void aRestTemplateThrowsForTheLastResponseAsItAlwaysDoes() throws IOException {
        serve(status(503));
        RestTemplate template = new RestTemplate();
        template.getInterceptors().add(new RetryInterceptor(calls.retrier));
        assertThatThrownBy(() -> template.getForObject(server.url(), String.class))
                .isInstanceOf(HttpServerErrorException.ServiceUnavailable.class)
                .hasMessageContaining("answer 503");
        assertThat(server.received()).hasSize(3);
    }

    @Test
    void aRefreshThatIsItselfUnauthorizedDoesNotWaitForItself() throws IOException {
        serve(status(401));
        AtomicReference<Client> client = new AtomicReference<>();
        options.refresh = () -> client.get().send(HttpMethod.POST, server.url(), null);
        client.set(client(calls.retrier));
        assertThat(client.get().send(HttpMethod.GET, server.url(), null).getBody())
                .isEqualTo("answer 401");
        assertThat(server.methods()).containsExactly("GET", "POST", "GET");
    }

    @Test
    void laterInterceptorsRunAgainInAChainThatIsWalkedOnceAsInSpring6() throws IOException {
        List<String> steps = new ArrayList<>();
        ClientHttpRequestExecution chain = new ClientHttpRequestExecution() {
            private final Iterator<ClientHttpRequestInterceptor> iterator = Stream.of("token", "signature")
                    .<ClientHttpRequestInterceptor>map(step -> (request, body, next) -> {
                        steps.add(step);
                        return next.execute(request, body);
                    })
                    .iterator();

            @Override
            public ClientHttpResponse execute(HttpRequest request, byte[] body) throws IOException {
                return iterator.hasNext()
                        ? iterator.next().intercept(request, body, this)
                        : new MockClientHttpResponse(new byte[0], 503);
            }
        };
        new RetryInterceptor(calls.retrier)
                .intercept(new MockClientHttpRequest(), new byte[0], chain)
                .close();
        assertThat(steps).containsExactly("token", "signature", "token", "signature", "token", "signature");
    }

    private RestClient restClient(Retrier retrier) {
        HttpComponentsClientHttpRequestFactory factory = ClientHttpRequestFactoryBuilder.httpComponents()
                .withHttpClientCustomizer(HttpClientBuilder::disableAutomaticRetries)
                .withConnectionManagerCustomizer(pool -> pool.setMaxConnPerRoute(options.connections))
                .build();
        toClose.add(factory::destroy);
        RetryInterceptor interceptor = new RetryInterceptor(retrier);
        interceptor = options.addKey ? interceptor.withIdempotencyKey() : interceptor;
        interceptor = options.refresh == null ? interceptor : interceptor.withTokenRefresh(options.refresh::run);
        return RestClient.builder()
                .requestFactory(factory)
                .requestInterceptor(interceptor)
                .requestInterceptor((request, body, execution) -> {
                    options.laterStep.accept(request.getHeaders());
                    return execution.execute(request, body);
                })
                .build();
    }
}
