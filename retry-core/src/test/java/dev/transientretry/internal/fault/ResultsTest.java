package dev.transientretry.internal.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpServer;
import dev.transientretry.Fault;
import dev.transientretry.RetryPolicy;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real responses of the JDK's client. The server answers with the status that the path names. */
class ResultsTest {

    final Classifier classifier = new Classifier(RetryPolicy.builder().build());
    final HttpClient client =
            HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();
    HttpServer server;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Location", "/503");
            exchange.getResponseHeaders().add("Retry-After", "2");
            exchange.sendResponseHeaders(
                    Integer.parseInt(exchange.getRequestURI().getPath().substring(1)), 2);
            exchange.getResponseBody().write("ok".getBytes(UTF_8));
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    HttpResponse<InputStream> post(int status) throws IOException, InterruptedException {
        URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/" + status);
        return client.send(
                HttpRequest.newBuilder(uri)
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofInputStream());
    }

    @ParameterizedTest
    @CsvSource({
        "400, PERMANENT, false",
        "499, PERMANENT, false",
        "500, MAYBE_EXECUTED, false",
        "503, NOT_EXECUTED, false",
        "301, MAYBE_EXECUTED, true",
        "303, MAYBE_EXECUTED, true",
        "307, NOT_EXECUTED, false"
    })
    void aPostIsJudgedByItsAnswerAndByAnyRedirectBeforeIt(int status, Fault.Kind kind, boolean redirected)
            throws Exception {
        Classification finding = classifier.classifyResult(post(status));
        assertThat(finding.fault().kind()).isEqualTo(kind);
        assertThat(finding.fault().retryAfter()).isEqualTo(Duration.ofSeconds(2));
        assertThat(finding.exchange().method()).isEqualTo("POST");
        assertThat(finding.exchange().redirected()).isEqualTo(redirected);
    }

    @Test
    void discardingAResponseClosesItsBody() throws Exception {
        HttpResponse<InputStream> response = post(503);
        Results.discard(response);
        assertThatIOException().isThrownBy(response.body()::read);
    }

    @Test
    void aConditionDoesNotHideWhatATransientStatusSays() throws Exception {
        Classifier rejecting = new Classifier(
                RetryPolicy.builder().retryOnResult(result -> true).build());
        assertThat(rejecting.classifyResult(post(503)).fault().origin()).isEqualTo(Fault.Origin.RESPONSE);
        assertThat(rejecting.classifyResult(post(404)).fault().origin()).isEqualTo(Fault.Origin.RESULT);
    }

    @Test
    void theOutermostStatusOfAChainCounts() {
        String text = "Server returned HTTP response code: %d for URL: x";
        IOException failure = new IOException(text.formatted(503), new IOException(text.formatted(502)));
        assertThat(classifier.classify(failure).exchange().status()).isEqualTo(503);
    }
}
