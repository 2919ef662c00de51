package dev.transientretry.spring.http;

import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.RESET;
import static dev.transientretry.spring.testing.FaultServer.body;
import static dev.transientretry.spring.testing.FaultServer.status;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.http.HttpMethod.GET;
import static org.springframework.http.HttpMethod.POST;

import dev.transientretry.Breaker;
import dev.transientretry.Budget;
import dev.transientretry.CircuitOpenException;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Received;
import dev.transientretry.spring.testing.FaultServer.Reply;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.ResourceAccessException;

/** What the interceptor and the filter both do. */
@Timeout(60)
abstract class RequestRetryContract {

    /** How a subclass sets up its client. */
    static final class Options {
        int connections = 1;
        boolean addKey;
        Runnable refresh;
        Consumer<HttpHeaders> laterStep = headers -> {};
    }

    interface Client {
        /** Sends the body "order", unless the method has none, and returns any answer. */
        ResponseEntity<String> send(HttpMethod method, String url, String key);
    }

    final Options options = new Options();
    final Calls calls = new Calls();
    final List<AutoCloseable> toClose = new ArrayList<>();
    FaultServer server;

    private final AtomicReference<String> token = new AtomicReference<>("old");
    private final AtomicInteger refreshes = new AtomicInteger();

    abstract Client client(Retrier retrier);

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable open : toClose) {
            open.close();
        }
    }

    @Test
    void withAPoolOfOneConnectionTwoRefusalsAndASuccessCompleteAndTheLastBodyIsReadable() throws IOException {
        serve(status(429), status(503, "Retry-After: 0"), OK);
        assertThat(send(POST).getBody()).isEqualTo("answer 200");
        assertThat(server.received()).extracting(Received::body).containsExactly("order", "order", "order");
    }

    @Test
    void theConnectionIsBackInThePoolDuringAWait() throws Exception {
        serve(status(503, "Retry-After: 25"), OK);
        RetrySite realTime = (RetrySite) Retrier.of(RetryPolicy.builder().build());
        Client client = client(realTime);
        ExecutorService thread = Executors.newSingleThreadExecutor();
        Future<?> waiting = thread.submit(() -> client.send(GET, server.url(), null));
        await().until(() -> realTime.waiting() == 1);
        assertThat(client.send(GET, server.url(), null).getBody()).isEqualTo("answer 200");
        assertThat(waiting).isNotDone();
        thread.shutdownNow();
        await().until(() -> realTime.waiting() == 0);
    }

    @Test
    void givingUpReturnsTheLastResponseWhole() throws IOException {
        serve(status(502), status(503), body(504, "last", "X-Trace: 7"));
        ResponseEntity<String> answer = send(GET);
        assertThat(answer.getStatusCode().value()).isEqualTo(504);
        assertThat(answer.getHeaders().getFirst("X-Trace")).isEqualTo("7");
        assertThat(answer.getBody()).isEqualTo("last");
        assertThat(calls.ending()).isEqualTo("exhausted after 3");
    }

    @Test
    void anErrorWhoseBodyIsHugeOrBrokenIsStillRetriedByItsStatus() throws IOException {
        serve(body(429, "x".repeat(300_000)), FaultServer.truncated(429), OK);
        assertThat(send(POST).getBody()).isEqualTo("answer 200");
    }

    @Test
    void aBrokenLastBodyIsNotPassedOffAsWhole() throws IOException {
        serve(FaultServer.truncated(503));
        assertThatThrownBy(() -> send(GET)).hasRootCauseInstanceOf(IOException.class);
    }

    @ParameterizedTest
    @CsvSource({"GET,3", "HEAD,3", "OPTIONS,3", "TRACE,3", "PUT,3", "DELETE,3", "POST,1", "PATCH,1"})
    void onlyAnIdempotentMethodIsRetriedAfterAServerError(String method, int requests) throws IOException {
        serve(body(500, ""));
        send(HttpMethod.valueOf(method));
        assertThat(server.methods()).hasSize(requests).containsOnly(method);
    }

    @ParameterizedTest
    @CsvSource({"2, 2000", "'Sun, 06 Nov 1994 08:49:37 GMT', 100", "-5, 100", "soon, 100"})
    void retryAfterIsTheLeastWaitUnlessItIsPastOrMalformed(String header, long millis) throws IOException {
        serve(status(429, "Retry-After: " + header), OK);
        send(GET);
        assertThat(calls.time.waits()).containsExactly(ofMillis(millis));
    }

    @Test
    void retryAfterMayBeADate() throws IOException {
        String then = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                ZonedDateTime.now(ZoneOffset.UTC).plusHours(1));
        serve(status(503, "Retry-After: " + then), OK);
        Calls patient = new Calls(policy -> policy.maxRetryAfter(Duration.ofHours(2)));
        client(patient.retrier).send(GET, server.url(), null);
        assertThat(patient.time.elapsed()).isBetween(ofMinutes(58), ofMinutes(60));
    }

    @Test
    void aHugeRetryAfterEndsTheCallAtOnce() throws IOException {
        serve(status(503, "Retry-After: " + "9".repeat(40)));
        assertThat(send(GET).getBody()).isEqualTo("answer 503");
        assertThat(calls.ending()).isEqualTo("timeout after 1");
    }

    @Test
    void aProxysUnavailableDoesNotRepeatAPost() throws IOException {
        serve(status(503, "Via: 1.1 gateway"));
        send(POST);
        assertThat(calls.ending()).isEqualTo("unsafe after 1");
    }

    @Test
    void aPostWithItsOwnKeyIsRetriedWithThatKey() throws IOException {
        options.addKey = true;
        serve(RESET, status(500), OK);
        client(calls.retrier).send(POST, server.url(), "order-1");
        assertThat(server.received()).extracting(Received::key).containsExactly("order-1", "order-1", "order-1");
    }

    @Test
    void anAddedKeyIsTheSameOnEveryAttemptAndNewForEveryRequest() throws IOException {
        options.addKey = true;
        serve(RESET, OK);
        Client client = client(calls.retrier);
        Stream.of(POST, POST, GET).forEach(method -> client.send(method, server.url(), null));
        List<String> keys = server.received().stream().map(Received::key).toList();
        assertThat(keys.get(0)).isNotBlank().isEqualTo(keys.get(1)).isNotEqualTo(keys.get(2));
        assertThat(keys.get(3)).isNull();
    }

    @Test
    void aKeyThatALaterStepMakesAnewEachTimeDoesNotMakeAPostRepeatable() throws IOException {
        options.laterStep =
                headers -> headers.set("Idempotency-Key", UUID.randomUUID().toString());
        serve(status(500));
        send(POST);
        assertThat(calls.ending()).isEqualTo("unsafe after 1");
    }

    @Test
    void laterStepsRunAgainOnFreshHeaders() throws IOException {
        AtomicInteger runs = new AtomicInteger();
        options.laterStep = headers -> headers.add("Signature", "run " + runs.incrementAndGet());
        serve(status(429), OK);
        send(POST);
        assertThat(server.received())
                .extracting(request -> request.headers().get("Signature"))
                .containsExactly(List.of("run 1"), List.of("run 2"));
    }

    @Test
    void aRequestsOwnKeyDoesNotHideItFromTheEnclosingCall() throws IOException {
        options.addKey = true;
        serve(OK);
        assertThat(new Calls().run(() -> {
                    send(POST);
                    throw new ConnectException();
                }))
                .isEqualTo("unsafe after 1");
    }

    @Test
    void theEnclosingCallsKeyMakesBothLayersSafe() throws IOException {
        serve(status(500), OK);
        Client client = client(calls.retrier);
        assertThat(new Calls().run(() -> {
                    client.send(POST, server.url(), RetryContext.current().idempotencyKey());
                    throw new ConnectException();
                }))
                .isEqualTo("exhausted after 3");
        assertThat(server.received().stream().map(Received::key).distinct()).hasSize(1);
    }

    @Test
    void anEnclosingCallDoesNotMultiplyTheAttempts() throws IOException {
        for (Reply fault : List.of(status(503), RESET)) {
            serve(fault);
            assertThat(new Calls().run(() -> send(GET))).isEqualTo("nested after 1");
            assertThat(server.received()).hasSize(3);
        }
    }

    @Test
    void aRequestIsRetriedWhateverTheStateOfTheCallersTransaction() throws IOException {
        serve(status(503), OK);
        new TransactionTemplate(new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")))
                .executeWithoutResult(transaction -> {
                    transaction.setRollbackOnly();
                    assertThat(send(GET).getBody()).isEqualTo("answer 200");
                });
    }

    @Test
    void anUnauthorizedPostIsSentOnceMoreWithTheNewToken() throws IOException {
        refreshTokens(() -> {});
        serve(this::checkToken);
        assertThat(send(POST).getBody()).isEqualTo("answer 200");
        assertThat(server.received()).extracting(Received::body).containsExactly("order", "order");
        assertThat(calls.ending()).isEqualTo("success after 1");
    }

    @Test
    void aRequestGetsOneRefreshHoweverManyAttemptsItMakes() throws IOException {
        refreshTokens(() -> {});
        serve(status(401), status(503), status(401));
        assertThat(send(GET).getBody()).isEqualTo("answer 401");
        assertThat(refreshes).hasValue(1);
        assertThat(server.received()).hasSize(3);
    }

    @Test
    void aBurstOfUnauthorizedRequestsSharesOneRefreshEvenWithLateAnswers() throws Exception {
        int burst = 12;
        options.connections = burst;
        refreshTokens(() -> {});
        CountDownLatch allSent = new CountDownLatch(burst);
        CountDownLatch newTokenInUse = new CountDownLatch(1);
        serve((request, socket) -> {
            allSent.countDown();
            allSent.await();
            if (request.headers().getFirst("Authorization").equals("new")) {
                newTokenInUse.countDown();
            } else if (request.connection() % 2 == 1) {
                newTokenInUse.await();
            }
            checkToken(request, socket);
        });
        Client client = client(calls.retrier);
        ExecutorService threads = Executors.newFixedThreadPool(burst);
        Callable<String> request = () -> client.send(POST, server.url(), null).getBody();
        for (Future<String> answer : threads.invokeAll(Collections.nCopies(burst, request))) {
            assertThat(answer.get()).isEqualTo("answer 200");
        }
        threads.shutdown();
        assertThat(refreshes).hasValue(1);

        token.set("expired");
        assertThat(request.call()).isEqualTo("answer 200");
        assertThat(refreshes).hasValue(2);
    }

    @Test
    void aRefreshThatFailsTransientlyIsTriedAgainAndOneThatFailsForGoodIsThrown() throws IOException {
        RuntimeException revoked = new IllegalStateException("revoked");
        refreshTokens(() -> {
            throw refreshes.get() == 1
                    ? new ResourceAccessException("I/O error on POST request for \"token\"", new SocketException())
                    : revoked;
        });
        serve(this::checkToken);
        assertThatThrownBy(() -> send(POST)).isSameAs(revoked);
        assertThat(calls.ending()).isEqualTo("permanent after 2");
    }

    @Test
    void aRefreshIsNoEvidenceAgainstTheEnclosingCall() throws IOException {
        AtomicReference<Object> seen = new AtomicReference<>("the hook did not run");
        refreshTokens(() -> seen.set(CurrentAttempt.get()));
        serve(this::checkToken);
        assertThat(new Calls().run(() -> send(GET))).isEqualTo("success after 1");
        assertThat(seen).hasValue(null);
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 403, 404, 409})
    void otherClientErrorsAreNeitherRetriedNorRefreshed(int status) throws IOException {
        refreshTokens(() -> {});
        serve(status(status));
        assertThat(send(GET).getBody()).isEqualTo("answer " + status);
        assertThat(server.received()).hasSize(1);
        assertThat(refreshes).hasValue(0);
    }

    final void serve(Reply... script) throws IOException {
        server = new FaultServer(script);
        toClose.add(server);
    }

    final ResponseEntity<String> send(HttpMethod method) {
        return client(calls.retrier).send(method, server.url(), null);
    }

    static boolean hasBody(HttpMethod method) {
        return method.name().startsWith("P");
    }

    private void refreshTokens(Runnable before) {
        options.laterStep = headers -> headers.add("Authorization", token.get());
        options.refresh = () -> {
            refreshes.incrementAndGet();
            before.run();
            token.set("new");
        };
    }

    private void checkToken(Received request, Socket socket) throws Exception {
        (request.headers().getFirst("Authorization").equals("new") ? OK : status(401)).to(request, socket);
    }

    @Test
    void eachHostHasABreakerOfItsOwn() throws IOException {
        serve(status(503));
        FaultServer healthy = new FaultServer(OK);
        toClose.add(healthy);
        RetrySite site = (RetrySite) Retrier.of(RetryPolicy.builder()
                .maxAttempts(1)
                .breaker(new Breaker(0.5, 3, Duration.ofMinutes(10), Duration.ofMinutes(10)))
                .build());
        Client client = client(site);

        for (int i = 0; i < 3; i++) {
            client.send(GET, server.url(), null);
        }

        assertThatThrownBy(() -> client.send(POST, server.url(), null)).isInstanceOf(CircuitOpenException.class);
        assertThat(client.send(GET, healthy.url(), null).getBody()).isEqualTo("answer 200");
        assertThat(server.received()).hasSize(3);
        assertThat(site.openBreakers()).containsExactly(URI.create(server.url()).getAuthority() + " (policy default)");
    }

    @Test
    void eachHostHasABudgetOfItsOwn() throws IOException {
        serve(status(503));
        FaultServer flaky = new FaultServer(status(503), OK);
        toClose.add(flaky);
        Client client = client(Retrier.of(RetryPolicy.builder()
                .clock(new VirtualTime())
                .budget(new Budget(2, 0, 0))
                .build()));

        client.send(GET, server.url(), null);
        client.send(GET, server.url(), null);

        assertThat(server.received()).hasSize(4);
        assertThat(client.send(GET, flaky.url(), null).getBody()).isEqualTo("answer 200");
    }
}
