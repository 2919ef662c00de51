package dev.transientretry.spring.http;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.transientretry.Fault;
import dev.transientretry.Task;
import dev.transientretry.internal.fault.BuiltInFaults;
import dev.transientretry.spring.testing.FaultServer;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.io.IOException;
import java.net.ConnectException;
import java.util.concurrent.Future;
import org.apache.hc.core5.http.ConnectionRequestTimeoutException;
import org.apache.hc.core5.http.TruncatedChunkException;
import org.junit.jupiter.api.Test;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.validation.BindException;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** The core's rules by name, against the real classes of libraries that the core does not depend on. */
class LibraryFaultsTest {

    @Test
    void retryingStopsAsSoonAsACircuitBreakerOpensEvenWhenAClientWrapsThat() {
        CircuitBreaker breaker = CircuitBreaker.ofDefaults("inventory");
        Task<?, IOException> call = () -> {
            try {
                breaker.acquirePermission();
            } catch (RuntimeException open) {
                throw new IOException(open);
            }
            breaker.transitionToOpenState();
            throw new ConnectException();
        };
        assertThat(new Calls().run(call)).isEqualTo("permanent after 2");
    }

    @Test
    void aValidationFailureIsNotASocketThatCouldNotBeBound() {
        assertThat(BuiltInFaults.of(new BindException("order", "order")).isTransient())
                .isFalse();
    }

    @Test
    void aPostThatTimedOutWaitingForThePoolIsRetried() throws IOException {
        ConnectionProvider pool = ConnectionProvider.builder("one")
                .maxConnections(1)
                .pendingAcquireTimeout(ofMillis(20))
                .build();
        try (FaultServer server = new FaultServer(FaultServer.SILENCE)) {
            WebClient client = WebClient.builder()
                    .baseUrl(server.url())
                    .clientConnector(new ReactorClientHttpConnector(HttpClient.create(pool)))
                    .build();
            Future<?> holder = client.get().retrieve().toBodilessEntity().toFuture();
            await().until(() -> !server.received().isEmpty());
            assertThat(new Calls().run(client.post().retrieve().toBodilessEntity()::block))
                    .isEqualTo("exhausted after 3");
            assertThat(server.methods()).containsExactly("GET");
            holder.cancel(true);
        } finally {
            pool.dispose();
        }
        assertThat(BuiltInFaults.of(new ConnectionRequestTimeoutException()).kind())
                .isEqualTo(Fault.Kind.NOT_EXECUTED);
    }

    @Test
    void aChunkThatWasCutShortIsNoParseError() {
        assertThat(BuiltInFaults.of(new TruncatedChunkException("cut")).kind()).isEqualTo(Fault.Kind.MAYBE_EXECUTED);
    }
}
