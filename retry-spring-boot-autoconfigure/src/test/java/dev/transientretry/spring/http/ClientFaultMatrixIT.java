package dev.transientretry.spring.http;

import static dev.transientretry.spring.testing.FaultServer.EMPTY;
import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.RESET;
import static dev.transientretry.spring.testing.FaultServer.SILENCE;
import static dev.transientretry.spring.testing.FaultServer.TRUNCATED;
import static dev.transientretry.spring.testing.FaultServer.status;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.transientretry.RetryContext;
import dev.transientretry.Steps;
import dev.transientretry.spi.Causes;
import dev.transientretry.spring.http.Clients.Client;
import dev.transientretry.spring.http.Clients.Sight;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.web.client.RestClient;

/**
 * Each client against each fault, by GET and by POST, with two attempts allowed. The default policy holds, but that a client
 * which cannot be seen sends its GET in {@link Steps#repeatable}.
 */
class ClientFaultMatrixIT {

    private static final Duration AMPLE = ofSeconds(30);
    private static Clients clients;

    private interface Check {
        void of(Client client, String method) throws Exception;
    }

    @BeforeAll
    static void buildClients() {
        clients = new Clients(AMPLE, AMPLE);
    }

    @AfterAll
    static void closeClients() throws Exception {
        clients.close();
    }

    @TestFactory
    Stream<DynamicTest> aRefusedConnectionIsRetried() {
        return each((client, method) -> {
            try (Socket notListening = new Socket()) {
                notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                expect(client, method, "http://127.0.0.1:" + notListening.getLocalPort() + "/", "exhausted after 2");
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> anUnknownHostIsRetried() {
        assertThat(System.getProperty("jdk.net.hosts.file"))
                .as("look-ups stay on this machine")
                .isNotNull();
        return each((client, method) -> expect(client, method, "http://no-such-host.invalid/", "exhausted after 2"));
    }

    @TestFactory
    Stream<DynamicTest> aConnectTimeoutIsRetried() throws Exception {
        List<Socket> backlog = new ArrayList<>();
        try (ServerSocket neverAccepts = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Clients impatient = new Clients(ofMillis(200), AMPLE)) {
            assertThatThrownBy(() -> {
                        while (backlog.size() < 300) {
                            backlog.add(new Socket());
                            backlog.get(backlog.size() - 1).connect(neverAccepts.getLocalSocketAddress(), 200);
                        }
                    })
                    .isInstanceOf(SocketTimeoutException.class);
            String url = "http://127.0.0.1:" + neverAccepts.getLocalPort() + "/";
            return allAtOnce(impatient, (client, method) -> expect(client, method, url, "exhausted after 2"));
        } finally {
            for (Socket socket : backlog) {
                socket.close();
            }
        }
    }

    @TestFactory
    Stream<DynamicTest> aReadTimeoutIsRetriedOnlyForAGet() throws Exception {
        try (Clients impatient = new Clients(AMPLE, ofSeconds(3))) {
            return allAtOnce(impatient, mayHaveRun(SILENCE));
        }
    }

    @TestFactory
    Stream<DynamicTest> aResetIsRetriedOnlyForAGet() {
        return each(mayHaveRun(RESET));
    }

    @TestFactory
    Stream<DynamicTest> anEmptyReplyIsRetriedOnlyForAGet() {
        return each(mayHaveRun(EMPTY));
    }

    @TestFactory
    Stream<DynamicTest> aTruncatedBodyIsRetriedOnlyForAGetAndOnlyByACallThatReadsIt() {
        return each((client, method) -> {
            if (client.sight() == Sight.PER_REQUEST) {
                expect(client, method, TRUNCATED, "success after 1", 1);
            } else {
                mayHaveRun(TRUNCATED).of(client, method);
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aKeptConnectionThatWentStaleLosesNoGetAndDoublesNoPost() {
        return each((client, method) -> {
            CountDownLatch closed = new CountDownLatch(1);
            Reply thenClose = (request, socket) -> {
                OK.to(request, socket);
                socket.close();
                closed.countDown();
            };
            try (FaultServer server = new FaultServer(thenClose, OK)) {
                assertThat(client.call(calls(), "GET", server.url())).isEqualTo("success after 1");
                closed.await();
                String ending = client.call(calls(), method, server.url());
                // A client that does not notice in time cannot tell this from a server that died after reading.
                assertThat(ending).matches(method.equals("GET") ? "success.*" : "success.*|unsafe after 1");
                assertThat(server.received()).hasSize(ending.startsWith("success") ? 2 : 1);
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aKeptConnectionThatDiesAfterTheRequestIsRetriedOnlyForAGet() {
        return each((client, method) -> {
            try (FaultServer server = new FaultServer(OK, EMPTY, OK)) {
                assertThat(client.call(calls(), "GET", server.url())).isEqualTo("success after 1");
                String ending = client.call(calls(), method, server.url());
                assertThat(ending).matches(method.equals("GET") ? "success.*" : "unsafe after 1");
                assertThat(server.received()).hasSize(method.equals("GET") ? 3 : 2);
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aCutHandshakeIsRetried() {
        return each((client, method) -> {
            try (FaultServer server = new FaultServer(OK)) {
                String url = server.url().replace("http:", "https:");
                if (client.name().endsWith("jetty") && method.equals("POST")) {
                    // Jetty may report it exactly as it does an empty reply.
                    assertThat(client.call(calls(), method, url)).matches("exhausted after 2|unsafe.*");
                } else {
                    expect(client, method, url, "exhausted after 2");
                    assertThat(server.connections()).isGreaterThanOrEqualTo(2);
                }
                assertThat(server.received()).isEmpty();
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aBadCertificateIsNotRetried(@TempDir Path folder) throws Exception {
        ServerSocketFactory selfSigned = selfSigned(folder.resolve("keys.p12"));
        return each((client, method) -> {
            try (FaultServer server = new FaultServer(selfSigned, OK)) {
                expect(client, method, server.url().replace("http:", "https:"), "permanent after 1");
                assertThat(server.received()).isEmpty();
            }
        });
    }

    @TestFactory
    Stream<DynamicNode> aClientErrorIsSentOnce() {
        return eachStatus(
                reply -> (client, method) -> expect(client, method, reply, "permanent after 1", 1), 400, 401, 404);
    }

    @TestFactory
    Stream<DynamicNode> aStatusThatSaysTheRequestDidNotRunIsRetried() {
        return eachStatus(reply -> (client, method) -> expect(client, method, reply, "exhausted after 2", 2), 425, 429);
    }

    @TestFactory
    Stream<DynamicNode> aServerErrorIsRetriedOnlyForAGet() {
        return eachStatus(
                reply -> (client, method) -> {
                    boolean get = method.equals("GET");
                    expect(client, method, reply, get ? "exhausted after 2" : "unsafe after 1", get ? 2 : 1);
                },
                408,
                500,
                502,
                503,
                504);
    }

    @TestFactory
    Stream<DynamicTest> retryAfterIsTheWaitWhereverTheClientPassesItOn() {
        return each((client, method) -> {
            try (FaultServer server = new FaultServer(status(429, "Retry-After: 2"), OK)) {
                Calls calls = calls();
                assertThat(client.call(calls, method, server.url())).isEqualTo("success_after_retry after 2");
                boolean dropsHeaders =
                        Set.of("HttpURLConnection", "Apache", "Apache bean").contains(client.name());
                assertThat(calls.time.waits()).containsExactly(dropsHeaders ? ofMillis(100) : ofSeconds(2));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aPostThatSucceededIsNotRepeatedForAGetThatFails() {
        return where(client -> client.sight() == Sight.WATCHED, client -> {
            try (FaultServer server = new FaultServer(OK, status(503))) {
                Calls calls = new Calls();
                assertThat(calls.run(() -> {
                            client.sender().send("POST", server.url(), null);
                            return client.sender().send("GET", server.url(), null);
                        }))
                        .isEqualTo("unsafe after 1");
                assertThat(calls.last().evidence())
                        .matches("an HTTP POST to 127.0.0.1:\\d+ that succeeded or may have");
                assertThat(server.methods()).containsExactly("POST", "GET");
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aPostThatRedirectsToAnUnavailablePageIsNotRepeated() {
        Pattern tellsOfRedirects = Pattern.compile(
                "Rest.*|RetryInterceptor.*|.* bean.*|(WebClient|RetryExchangeFilter) on reactor|OkHttp.*");
        return where(client -> tellsOfRedirects.matcher(client.name()).matches(), client -> {
            try (FaultServer server = new FaultServer(status(303, "Location: /receipt"), status(429))) {
                assertThat(client.call(new Calls(), "POST", server.url())).endsWith("after 1");
                assertThat(server.methods()).containsOnlyOnce("POST");
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> aPostThatRedirectsToAnUnreachableHostIsNotRepeated() {
        Pattern tellsOfSending = Pattern.compile(".* bean.*|(WebClient|Retry.*|Rest.*) on .*|HTTP interface|Feign.*");
        return where(client -> tellsOfSending.matcher(client.name()).matches(), client -> {
            try (Socket notListening = new Socket()) {
                notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                for (String host : List.of("127.0.0.1:" + notListening.getLocalPort(), "no-such-host.invalid")) {
                    try (FaultServer server = new FaultServer(status(303, "Location: http://" + host + "/receipt"))) {
                        assertThat(client.call(new Calls(), "POST", server.url()))
                                .as(client.name())
                                .endsWith("after 1");
                        assertThat(server.methods()).containsExactly("POST");
                    }
                }
            }
        });
    }

    @Test
    void aClientFromBootsBuilderDoesNotRepeatAPostThatRedirectsToAnUnreachableHost() {
        Transports.application()
                .withBean(ClientHttpRequestFactoryBuilder.class, ClientHttpRequestFactoryBuilder::jdk)
                .run(context -> {
                    RestClient client =
                            context.getBean(RestClient.Builder.class).build();
                    try (FaultServer server = new FaultServer(status(303, "Location: http://no-such-host.invalid/"))) {
                        assertThat(new Calls()
                                        .run(() -> client.post()
                                                .uri(server.url())
                                                .body("charge")
                                                .retrieve()
                                                .toBodilessEntity()))
                                .isEqualTo("unsafe after 1");
                        assertThat(new Calls()
                                        .run(() -> client.post()
                                                .uri(server.url())
                                                .header(
                                                        "Idempotency-Key",
                                                        RetryContext.current().idempotencyKey())
                                                .body("charge")
                                                .retrieve()
                                                .toBodilessEntity()))
                                .isEqualTo("exhausted after 3");
                        assertThat(server.methods()).hasSize(1 + 3).containsOnly("POST");
                    }
                });
    }

    /** Some clients send a GET a second time by themselves. */
    private static Check mayHaveRun(Reply fault) {
        return (client, method) -> {
            try (FaultServer server = new FaultServer(fault)) {
                boolean get = method.equals("GET");
                expect(client, method, server.url(), get ? "exhausted after 2" : "unsafe after 1");
                await().pollDelay(Duration.ZERO)
                        .untilAsserted(() -> assertThat(server.received()).hasSizeBetween(get ? 2 : 1, get ? 4 : 1));
            }
        };
    }

    private static void expect(Client client, String method, Reply reply, String ending, int requests)
            throws IOException {
        try (FaultServer server = new FaultServer(reply)) {
            expect(client, method, server.url(), ending);
            assertThat(server.methods()).hasSize(requests).containsOnly(method);
        }
    }

    private static void expect(Client client, String method, String url, String ending) {
        Calls calls = calls();
        assertThat(client.call(calls, method, url))
                .as(() -> client.name() + " " + method + ": "
                        + Optional.ofNullable(calls.last().last().failure()).map(Causes::of))
                .isEqualTo(ending);
    }

    private static Calls calls() {
        return new Calls(policy -> policy.maxAttempts(2));
    }

    private static Stream<DynamicTest> each(Check check) {
        return each(clients, check);
    }

    private static Stream<DynamicTest> each(Clients some, Check check) {
        return some.all.stream()
                .flatMap(client -> Stream.of("GET", "POST")
                        .map(method -> DynamicTest.dynamicTest(
                                client.name() + ", " + method, () -> check.of(client, method))));
    }

    private static Stream<DynamicTest> where(Predicate<Client> chosen, ThrowingConsumer<Client> check) {
        return DynamicTest.stream(clients.all.stream().filter(chosen), Client::name, check);
    }

    private static Stream<DynamicNode> eachStatus(Function<Reply, Check> check, int... statuses) {
        return IntStream.of(statuses)
                .mapToObj(code -> DynamicContainer.dynamicContainer("status " + code, each(check.apply(status(code)))));
    }

    /** These checks spend their time in real timeouts, so they run side by side and are reported afterwards. */
    private static Stream<DynamicTest> allAtOnce(Clients some, Check check) throws InterruptedException {
        ExecutorService threads = Executors.newCachedThreadPool();
        List<DynamicTest> results = each(some, check)
                .map(test -> {
                    Future<Throwable> failure = threads.submit(() -> catchThrowable(test.getExecutable()::execute));
                    return DynamicTest.dynamicTest(
                            test.getDisplayName(),
                            () -> assertThat(failure.get()).isNull());
                })
                .toList();
        threads.shutdown();
        assertThat(threads.awaitTermination(2, TimeUnit.MINUTES)).isTrue();
        return results.stream();
    }

    private static ServerSocketFactory selfSigned(Path store) throws Exception {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process made = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-storepass",
                        "unimportant",
                        "-keystore",
                        store.toString())
                .start();
        assertThat(made.waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), "unimportant".toCharArray());
        return SslBundle.of(SslStoreBundle.of(keys, "unimportant", null), SslBundleKey.of("unimportant"))
                .createSslContext()
                .getServerSocketFactory();
    }
}
