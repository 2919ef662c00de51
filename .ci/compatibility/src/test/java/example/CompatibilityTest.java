package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.http.RetryExchangeFilter;
import dev.transientretry.spring.http.RetryInterceptor;
import dev.transientretry.test.Faults;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@Timeout(60)
class CompatibilityTest {

    @SpringBootConfiguration
    @EnableAutoConfiguration
    @Import(Shop.class)
    static class Application {}

    static class Shop {

        Shop(JdbcTemplate jdbc) {
            // Boot makes gauges only for a pool that has started.
            jdbc.execute("select 1");
        }

        @TransientRetry(value = "shop", fallback = "instead")
        public Object call(Supplier<Object> work) {
            return work.get();
        }

        Object instead(Supplier<Object> work) {
            return "gave up";
        }

        @TransientRetry("shop")
        public CompletableFuture<String> future(Supplier<String> work) {
            return CompletableFuture.completedFuture(work.get());
        }

        @TransientRetry("shop")
        public Mono<String> mono(Mono<String> work) {
            return work;
        }

        @Transactional
        @TransientRetry("shop")
        public void transactional(Runnable work) {
            work.run();
        }
    }

    @Autowired
    Shop shop;

    @Autowired
    RestClient.Builder restClients;

    @Autowired
    WebClient.Builder webClients;

    @Autowired
    ApplicationContext context;

    final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();
    final AtomicInteger received = new AtomicInteger();
    final AtomicInteger round = new AtomicInteger();
    HttpServer server;
    String url;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        url = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }

    void answer(HttpExchange exchange) throws IOException {
        String next = "next" + round;
        String path = exchange.getRequestURI().getPath();
        if (path.startsWith("/next") && !path.endsWith(next)) {
            // Jetty may still follow a redirect after it has failed the call that got it.
            exchange.close();
            return;
        }
        received.incrementAndGet();
        exchange.getRequestBody().readAllBytes();
        exchange.getResponseHeaders().add("Location", url + next);
        exchange.sendResponseHeaders(Objects.requireNonNullElse(statuses.poll(), 200), 2);
        exchange.getResponseBody().write("ok".getBytes(StandardCharsets.UTF_8));
        exchange.close();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    /** Runs the call against a server that answers with these statuses, and counts the requests. */
    int requests(Runnable call, Integer... answers) {
        round.incrementAndGet();
        statuses.clear();
        statuses.addAll(List.of(answers));
        received.set(0);
        Throwable unused = catchThrowable(call::run);
        return received.get();
    }

    @Test
    void laterAttemptsRunOnVirtualThreadsWhereBootHasThemOn() {
        try (var virtual = new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .run("--spring.threads.virtual.enabled=true")) {
            String thread = virtual.getBean(Shop.class)
                    .future(() -> {
                        if (RetryContext.current().attempt() == 1) {
                            throw new UncheckedIOException(new ConnectException());
                        }
                        return Thread.currentThread().toString();
                    })
                    .join();
            assertThat(thread)
                    .startsWith(Runtime.version().feature() >= 21 ? "VirtualThread[" : "Thread[")
                    .contains("transient-retry-");
        }
    }

    @Test
    void theApplicationKeepsItsOwnBootVersion() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("boot"));
    }

    @Test
    void restClientFailuresAreClassifiedAndAPostIsRepeatedOnlyWithItsKey() {
        RestClient client = restClients.baseUrl(url).build();
        assertThat(requests(() -> shop.call(() -> client.get().retrieve().body(String.class)), 503, 500))
                .isEqualTo(3);
        assertThat(requests(() -> shop.call(() -> client.get().retrieve().body(String.class)), 400))
                .isOne();
        assertThat(requests(() -> shop.call(() -> client.post().retrieve().body(String.class)), 500))
                .isOne();
        assertThat(requests(() -> shop.call(() -> client.post().retrieve().body(String.class)), 429))
                .isEqualTo(2);
        assertThat(requests(
                        () -> shop.call(() -> client.post()
                                .header(
                                        "Idempotency-Key",
                                        RetryContext.current().idempotencyKey())
                                .retrieve()
                                .body(String.class)),
                        500))
                .isEqualTo(2);
    }

    /** These rest on private fields of Spring's. Were one renamed, the refused POST would not be retried. */
    @Test
    void aRefusedPostIsRetriedAndOneThatWasRedirectedIsNot() {
        ClientHttpRequestInterceptor passOn = (request, body, execution) -> execution.execute(request, body);
        Map<String, Supplier<Object>> posts = new TreeMap<>();
        Map.of(
                        "JDK",
                                new JdkClientHttpRequestFactory(HttpClient.newBuilder()
                                        .followRedirects(HttpClient.Redirect.NORMAL)
                                        .build()),
                        "Reactor",
                                new ReactorClientHttpRequestFactory(reactor.netty.http.client.HttpClient.create()
                                        .followRedirect(true)),
                        "Apache",
                                new HttpComponentsClientHttpRequestFactory(HttpClients.custom()
                                        .disableAutomaticRetries()
                                        .build()),
                        "Jetty", new JettyClientHttpRequestFactory())
                .forEach((name, factory) -> {
                    RestClient client =
                            restClients.clone().requestFactory(factory).build();
                    RestTemplate template = bean(new RestTemplate(factory));
                    template.getInterceptors().add(passOn);
                    posts.put(
                            "RestClient on " + name,
                            () -> client.post().uri(url).body("x").retrieve().toBodilessEntity());
                    posts.put("RestTemplate on " + name, () -> template.postForLocation(url, "x"));
                });
        WebClient reactive = webClients
                .clientConnector(new ReactorClientHttpConnector(
                        reactor.netty.http.client.HttpClient.create().followRedirect(true)))
                .build();
        posts.put(
                "WebClient",
                () -> reactive.post()
                        .uri(url)
                        .bodyValue("x")
                        .retrieve()
                        .toBodilessEntity()
                        .block());

        posts.forEach((name, post) -> {
            assertThat(requests(() -> shop.call(post), 429)).as(name).isEqualTo(2);
            // Jetty gives up on a request whose redirect overtakes the end of its body.
            assertThat(requests(() -> shop.call(post), 303, 429)).as(name).isBetween(name.endsWith("Jetty") ? 1 : 2, 2);
        });
        RestClient withItsOwnFactory = bean(RestClient.create());
        assertThat(requests(
                        () -> shop.call(() ->
                                withItsOwnFactory.post().uri(url).retrieve().toBodilessEntity()),
                        429,
                        429,
                        429))
                .isEqualTo(4);
    }

    @SuppressWarnings("unchecked")
    <T> T bean(T client) {
        return (T) context.getAutowireCapableBeanFactory().initializeBean(client, "client");
    }

    @Test
    void thePoolIsInjectedByItsClassAndKeepsItsMeters(@Autowired HikariDataSource pool, @Autowired MeterRegistry meters)
            throws SQLException {
        try (Connection unused = pool.getConnection()) {
            assertThat(meters.get("jdbc.connections.active").gauge().value()).isOne();
            assertThat(meters.get("hikaricp.connections.max").gauge().value()).isEqualTo(10);
        }
    }

    @Test
    void aRestTemplateFromBootsBuilderIsWatched() {
        // The builder's class moved between the Boot versions.
        RestTemplate template = org.springframework.test.util.ReflectionTestUtils.invokeMethod(
                context.getBean("restTemplateBuilder"), "build");
        assertThat(requests(
                        () -> shop.call(() -> template.postForObject(url, "", String.class)
                                + template.getForObject(url, String.class)),
                        200,
                        503))
                .isEqualTo(2);
    }

    @Test
    void webClientCallsAreRetriedButAPostIsNot() {
        WebClient client = webClients.baseUrl(url).build();
        assertThat(requests(
                        () -> shop.mono(client.get().retrieve().bodyToMono(String.class))
                                .block(),
                        502))
                .isEqualTo(2);
        assertThat(requests(
                        () -> shop.mono(client.post()
                                        .retrieve()
                                        .bodyToMono(String.class)
                                        .then(client.get().retrieve().bodyToMono(String.class)))
                                .block(),
                        200,
                        503))
                .isEqualTo(2);
    }

    @Test
    void singleRequestsAreRetried() {
        Retrier retrier = context.getBean(Retriers.class).get("shop");
        RestClient rest = restClients
                .baseUrl(url)
                .requestInterceptor(new RetryInterceptor(retrier).withIdempotencyKey())
                .build();
        WebClient web = webClients
                .baseUrl(url)
                .filter(new RetryExchangeFilter(retrier).withIdempotencyKey())
                .build();
        assertThat(requests(() -> rest.post().body("x").retrieve().body(String.class), 500, 503))
                .isEqualTo(3);
        assertThat(requests(
                        () -> web.post()
                                .bodyValue("x")
                                .retrieve()
                                .bodyToMono(String.class)
                                .block(),
                        500,
                        503))
                .isEqualTo(3);
    }

    @Test
    void aFutureKeepsTheMdc() {
        RestClient client = restClients.baseUrl(url).build();
        statuses.add(503);
        try (var unused = MDC.putCloseable("request", "42")) {
            assertThat(shop.future(() -> client.get().retrieve().body(String.class) + MDC.get("request"))
                            .join())
                    .isEqualTo("ok42");
        }
    }

    @Test
    void eachAttemptHasItsOwnTransactionAndACommitIsNotRepeated(
            @Autowired JdbcTemplate jdbc, @Autowired TransactionTemplate transactions) {
        RestClient client = restClients.baseUrl(url).build();
        jdbc.execute("create table orders (id int)");
        Runnable insert = () -> jdbc.update("insert into orders values (1)");
        assertThat(requests(
                        () -> shop.transactional(() -> {
                            insert.run();
                            client.get().retrieve().body(String.class);
                        }),
                        503))
                .isEqualTo(2);
        assertThat(requests(
                        () -> shop.call(() -> {
                            transactions.executeWithoutResult(status -> insert.run());
                            return client.get().retrieve().body(String.class);
                        }),
                        503))
                .isOne();
        assertThat(jdbc.queryForObject("select count(*) from orders", Integer.class))
                .isEqualTo(2);
    }

    @Test
    void aGiveUpReachesItsFallbackTheMetersAndTheEndpoint(
            @Value("${local.server.port}") int port, @Autowired MeterRegistry meters) {
        assertThat(shop.call(() -> {
                    throw Faults.connectionRefused();
                }))
                .isEqualTo("gave up");
        assertThat(meters.get("transient.retry.calls")
                        .tags("outcome", "exhausted", "fallback", "true")
                        .timer()
                        .count())
                .isOne();
        assertThat(restClients
                        .build()
                        .get()
                        .uri("http://127.0.0.1:" + port + "/actuator/transientretry")
                        .retrieve()
                        .body(String.class))
                .contains("\"reason\":\"exhausted\"");
    }

    @Test
    void aMistakeStopsStartUp() {
        assertThatThrownBy(() -> new SpringApplicationBuilder(Application.class)
                        .web(WebApplicationType.NONE)
                        .run("--transient-retry.policies.shop.max-retries=3"))
                .hasMessageContaining("Use max-attempts");
    }
}
