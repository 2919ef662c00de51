package dev.transientretry.spring.http;

import static dev.transientretry.spring.testing.FaultServer.EMPTY;
import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.RESET;
import static dev.transientretry.spring.testing.FaultServer.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.RetryContext;
import dev.transientretry.Task;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.aop.RetryAopAutoConfiguration;
import dev.transientretry.spring.reactor.RetriedPublishers;
import dev.transientretry.spring.reactor.RetryReactorAutoConfiguration;
import dev.transientretry.spring.site.RetryConfigAutoConfiguration;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Received;
import dev.transientretry.spring.testing.FaultServer.Reply;
import dev.transientretry.spring.watch.RetryWatchAutoConfiguration;
import dev.transientretry.spring.watch.Watchers;
import dev.transientretry.test.VirtualTime;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.boot.restclient.autoconfigure.RestClientObservationAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.InputStreamResource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.registry.HttpServiceGroup;
import org.springframework.web.service.registry.ImportHttpServices;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** What a retried call learns of the requests made inside it, however the application set up its clients. */
@SuppressWarnings("removal")
class WatchingTest {

    private static final String KEY = "Idempotency-Key";

    private final Calls calls = new Calls();
    private final ApplicationContextRunner application = Transports.application();
    private FaultServer server;

    interface Charges {
        @PostExchange
        String charge(URI url);
    }

    interface Refunds {
        @PostExchange
        String refund(URI url);
    }

    @Configuration(proxyBeanMethods = false)
    @ImportHttpServices(group = "charges", types = Charges.class)
    @ImportHttpServices(group = "refunds", types = Refunds.class, clientType = HttpServiceGroup.ClientType.WEB_CLIENT)
    static class Groups {}

    static class Payments {
        private final WebClient client;

        Payments(WebClient.Builder builder) {
            this.client = builder.build();
        }

        @TransientRetry(maxAttempts = 3)
        public Mono<String> payThenFetch(String url) {
            return client.post()
                    .uri(url)
                    .retrieve()
                    .toBodilessEntity()
                    .then(client.get().uri(url).retrieve().bodyToMono(String.class));
        }

        @TransientRetry(maxAttempts = 3)
        public Mono<String> fetchThenPayThenFail(String url) {
            return client.get()
                    .uri(url)
                    .retrieve()
                    .toBodilessEntity()
                    .then(client.post().uri(url).retrieve().toBodilessEntity())
                    .then(Mono.error(new ConnectException()));
        }
    }

    @AfterEach
    void stopServer() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void aPostThatCarriesTheCallsKeyIsRetriedWithThatKey() {
        application.run(context -> {
            RestClient client = restClient(context).build();
            serve(RESET, status(500), OK);
            assertThat(calls.run(() -> post(client, RetryContext.current().idempotencyKey())))
                    .isEqualTo("success_after_retry after 3");
            assertThat(server.received().stream().map(Received::key).distinct())
                    .singleElement()
                    .isNotNull();
        });
    }

    @Test
    void aKeyFromAnywhereElseIsNotTrustedToBeTheSameNextTime() {
        application.run(context -> {
            serve(status(500));
            assertThat(calls.run(() ->
                            post(restClient(context).build(), UUID.randomUUID().toString())))
                    .isEqualTo("unsafe after 1");
        });
    }

    @Test
    void aKeyThatAnInterceptorAddsIsSeen() {
        application.run(context -> {
            RestClient client = restClient(context)
                    .requestInterceptor((request, body, execution) -> {
                        request.getHeaders().set(KEY, RetryContext.current().idempotencyKey() + "-charge");
                        return execution.execute(request, body);
                    })
                    .build();
            serve(RESET, status(500), OK);
            assertThat(calls.run(() -> post(client, "none"))).isEqualTo("success_after_retry after 3");
        });
    }

    @Test
    void aKeyThatAFilterAddsIsSeen() {
        application.run(context -> {
            WebClient client = context.getBean(WebClient.Builder.class)
                    .filter((request, next) -> next.exchange(ClientRequest.from(request)
                            .header(KEY, RetryContext.current().idempotencyKey())
                            .build()))
                    .build();
            serve(RESET, status(500), OK);
            assertThat(calls.run(() -> post(client))).isEqualTo("success_after_retry after 3");
        });
    }

    @Test
    void theApplicationsOwnObservationsGoOnAndTheOutcomeIsStillSeen() {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
        observedBy(registry).run(context -> {
            serve(status(429), OK);
            assertThat(calls.run(() -> post(restClient(context).build(), "none")))
                    .isEqualTo("success_after_retry after 2");
            assertThat(meters.get("http.client.requests").timers()).hasSize(2);
        });
    }

    @Test
    void watchingDoesNotDependOnObservations() {
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationPredicate((name, context) -> false);

        observedBy(registry).run(context -> {
            RestClient client = restClient(context).build();
            RestTemplate template = context.getBean(RestTemplateBuilder.class)
                    .requestFactory(JdkClientHttpRequestFactory::new)
                    .build();
            for (Task<?, ?> post : List.<Task<?, ?>>of(
                    () -> post(client, "none"), () -> template.postForLocation(server.url(), "charge"))) {
                serve(status(429), status(500));
                assertThat(calls.run(post)).isEqualTo("unsafe after 2");
            }
        });
    }

    @Test
    void aTemplateKeepsTheClassOfItsFactoryAndIsStillWatchedWhenThatIsReplaced() {
        application.withBean(RestTemplate.class, RestTemplate::new).run(context -> {
            RestTemplate template = context.getBean(RestTemplate.class);
            assertThat(template.getRequestFactory()).isInstanceOf(SimpleClientHttpRequestFactory.class);

            template.setRequestFactory(new JdkClientHttpRequestFactory());
            serve(status(429), status(429), status(500));

            assertThat(calls.run(() -> template.postForLocation(server.url(), "charge")))
                    .isEqualTo("unsafe after 3");
        });
    }

    @Test
    void aPostThatAnInterceptorNeverPassedOnIsNoEvidence() {
        application.run(context -> {
            serve(OK);
            RestClient client = restClient(context)
                    .requestInterceptor((request, body, execution) -> {
                        if (RetryContext.current().attempt() == 1) {
                            throw new CannotAcquireLockException("the token table is locked");
                        }
                        return execution.execute(request, body);
                    })
                    .build();

            assertThat(calls.run(() -> post(client, "none"))).isEqualTo("success_after_retry after 2");
            assertThat(server.methods()).containsExactly("POST");
        });
    }

    @Test
    void aPostThatIsChainedToAFutureOfTheJdksClientIsSeenOnAnyThread() {
        application.withBean(HttpClient.class, HttpClient::newHttpClient).run(context -> {
            HttpClient client = context.getBean(HttpClient.class);
            Function<String, CompletableFuture<HttpResponse<Void>>> send = method -> client.sendAsync(
                    HttpRequest.newBuilder(URI.create(server.url()))
                            .method(method, HttpRequest.BodyPublishers.noBody())
                            .build(),
                    HttpResponse.BodyHandlers.discarding());
            Executor later = CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS);
            List<Supplier<CompletableFuture<HttpResponse<Void>>>> chains = List.of(
                    () -> send.apply("GET").thenCompose(quote -> send.apply("POST")),
                    () -> send.apply("GET").thenComposeAsync(quote -> send.apply("POST")),
                    () -> send.apply("GET").thenComposeAsync(quote -> send.apply("POST"), later),
                    () -> send.apply("GET")
                            .thenCompose(quote -> CompletableFuture.supplyAsync(() -> 1, later))
                            .thenCompose(one -> send.apply("POST")));

            for (Supplier<CompletableFuture<HttpResponse<Void>>> chain : chains) {
                serve(OK, EMPTY);
                assertThatThrownBy(calls.retrier.callAsync(chain::get)::join).hasCauseInstanceOf(IOException.class);
                assertThat(server.methods()).containsExactly("GET", "POST");

                serve(OK, EMPTY);
                assertThat(calls.run(() -> chain.get().join())).isEqualTo("unsafe after 1");
            }
        });
    }

    @Test
    void aKeyTurnsOffOneWatcherAndAMisspeltOneIsAMistake() {
        ApplicationContextRunner both = application
                .withBean(RestTemplate.class, RestTemplate::new)
                .withBean(WebClient.class, WebClient::create);

        both.withPropertyValues("transient-retry.watchers.disabled=rest-client").run(context -> {
            assertThat(context.getBean(Watchers.class).watched())
                    .containsKey("web-client")
                    .doesNotContainKey("rest-client");
            assertThat(context.getBean(RestTemplate.class).getClientHttpRequestInitializers())
                    .isEmpty();
        });
        Apps.real()
                .withPropertyValues("transient-retry.watchers.disabled=restclint")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("Did you mean rest-client?"));
    }

    @Test
    void watchingNeverBecomesTheCurrentObservation() {
        application.run(context -> {
            serve(OK);
            RestTemplate template = context.getBean(RestTemplateBuilder.class).build();
            Object current = calls.retrier.call(() -> template.execute(
                    server.url(),
                    HttpMethod.POST,
                    null,
                    response -> ObservationRegistry.create().getCurrentObservation()));
            assertThat(current).isNull();
        });
    }

    @Test
    void clientsBuiltByHandAreWatchedOnceTheyAreBeans() {
        application
                .withBean(RestClient.class, RestClient::create)
                .withBean(RestTemplate.class, RestTemplate::new)
                .withBean(WebClient.class, WebClient::create)
                .run(context -> {
                    serve(OK);
                    assertSeen(() -> post(context.getBean(RestClient.class), "none"));
                    assertSeen(() -> context.getBean(RestTemplate.class).postForLocation(server.url(), "charge"));
                    assertSeen(() -> post(context.getBean(WebClient.class)));
                });
    }

    @Test
    void aClientDerivedFromAWatchedOneIsWatched() {
        application.run(context -> {
            serve(OK);
            assertSeen(() -> post(restClient(context).clone().build().mutate().build(), "none"));
            assertSeen(() -> post(
                    RestClient.create(context.getBean(RestTemplateBuilder.class).build()), "none"));
        });
    }

    @Test
    void theClientsOfHttpServiceGroupsAreWatched() {
        application.withUserConfiguration(Groups.class).run(context -> {
            serve(OK);
            assertSeen(() -> context.getBean(Charges.class).charge(URI.create(server.url())));
            assertSeen(() -> context.getBean(Refunds.class).refund(URI.create(server.url())));
        });
    }

    @Test
    void anAnnotatedMonoSeesRequestsOnAnyThread() {
        application
                .withConfiguration(AutoConfigurations.of(
                        RetryConfigAutoConfiguration.class,
                        RetryAopAutoConfiguration.class,
                        RetryReactorAutoConfiguration.class))
                .withBean(VirtualTime.class)
                .withBean(Payments.class)
                .run(context -> {
                    Payments payments = context.getBean(Payments.class);
                    serve(status(429), OK, status(503));
                    assertThatThrownBy(payments.payThenFetch(server.url())::block)
                            .hasMessageContaining("503");
                    assertThat(server.methods()).containsExactly("POST", "POST", "GET");
                    serve(OK);
                    assertThatThrownBy(payments.fetchThenPayThenFail(server.url())::block)
                            .hasCauseInstanceOf(ConnectException.class);
                    assertThat(server.methods()).containsExactly("GET", "POST");
                });
    }

    @Test
    void aBlockingCallSeesAPostThatFollowsAnotherRequestInOneReactiveChain() {
        application.run(context -> {
            serve(OK);
            WebClient client = context.getBean(WebClient.Builder.class)
                    .baseUrl(server.url())
                    .build();
            assertSeen(() -> client.get()
                    .retrieve()
                    .bodyToMono(String.class)
                    .flatMap(quote -> client.post().retrieve().bodyToMono(String.class))
                    .block());
        });
    }

    @Test
    void aStreamThatOneAttemptDrainedIsNotSentAsAShorterBody() {
        application.run(context -> {
            serve(status(503), OK);
            RestClient client = restClient(context).build();
            InputStreamResource once = new InputStreamResource(new ByteArrayInputStream(new byte[100]));
            assertThat(calls.run(() ->
                            client.put().uri(server.url()).body(once).retrieve().toBodilessEntity()))
                    .doesNotStartWith("success");
            assertThat(server.received()).extracting(Received::length).containsExactly(100L);
        });
    }

    @Test
    void aRestTemplateBuiltByHandNamesItsMethodInItsFailures() throws IOException {
        for (Reply fault : List.of(RESET, status(500))) {
            serve(fault);
            assertThat(calls.run(() -> new RestTemplate().postForLocation(server.url(), "charge")))
                    .isEqualTo("unsafe after 1");
        }
    }

    @Test
    void aRequestThatCannotBeSeenIsNotRepeatedUnlessThePolicyNamesItsFailure() throws IOException {
        serve(RESET);
        HttpRequest post = HttpRequest.newBuilder(URI.create(server.url()))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        Task<?, ?> send = () -> HttpClient.newHttpClient().send(post, HttpResponse.BodyHandlers.discarding());

        assertThat(calls.run(send)).isEqualTo("unsafe after 1");
        assertThat(calls.last().evidence()).contains("not watched", "HttpClientFacade.send");
        assertThat(server.methods()).containsExactly("POST");
        assertThat(new Calls(policy -> policy.retryOn(IOException.class)).run(send))
                .isEqualTo("exhausted after 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {KEY, "X-Idempotency-Key", "PayPal-Request-Id", "Repeatability-Request-ID"})
    void aKeyedPostThatMeetsItsOwnFirstRequestIsRetriedButAFirstConflictIsNot(String header) {
        application.run(context -> {
            RestClient client = restClient(context).build();
            Task<?, ?> post = () -> client.post()
                    .uri(server.url())
                    .header(header, RetryContext.current().idempotencyKey())
                    .retrieve()
                    .toBodilessEntity();

            serve(RESET, status(409), OK);
            assertThat(calls.run(post)).isEqualTo("success_after_retry after 3");
            serve(status(429), status(409), OK);
            assertThat(calls.run(post)).isEqualTo("permanent after 2");
        });
    }

    @Test
    void aPostIsRetriedAfterA503OnlyIfThePolicyOrTheServerItselfSaysThatItDidNotRun() {
        application.run(context -> {
            Task<?, ?> post = () -> post(restClient(context).build(), "order-7");

            serve(status(503, "Retry-After: 1"), status(503, "Retry-After: 5", "Via: 1.1 varnish"), OK);
            assertThat(calls.run(post)).isEqualTo("unsafe after 2");
            assertThat(calls.last().evidence())
                    .matches(
                            "an HTTP POST to 127.0.0.1:\\d+ that succeeded or may have .its idempotency key was ignored, as it does not hold this call's.");
            serve(status(503), OK);
            assertThat(new Calls(policy -> policy.refusedStatus(503)).run(post))
                    .isEqualTo("success_after_retry after 2");
            serve(status(503), OK);
            assertThat(calls.run(() -> restClient(context)
                            .build()
                            .method(HttpMethod.valueOf("QUERY"))
                            .uri(server.url())
                            .retrieve()
                            .toBodilessEntity()))
                    .isEqualTo("success_after_retry after 2");
        });
    }

    @Test
    void aTimeoutIsRetriedWhileAWatchedReadIsAwaitedButNotWhileAnUnknownOperationIs() {
        application.run(context -> {
            serve(FaultServer.SILENCE);
            Function<WebClient, String> timeOut = client -> calls.run(() -> client.get()
                    .uri(server.url())
                    .retrieve()
                    .toBodilessEntity()
                    .timeout(Duration.ofMillis(50))
                    .block());

            assertThat(timeOut.apply(context.getBean(WebClient.Builder.class).build()))
                    .isEqualTo("exhausted after 3");
            assertThat(timeOut.apply(WebClient.create())).isEqualTo("unsafe after 1");
        });
    }

    @Test
    void theApplicationsOwnErrorResponseIsNoFaultOfAServerThatItCalled() {
        assertThat(calls.run(() -> {
                    throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE);
                }))
                .isEqualTo("permanent after 1");
    }

    @Test
    void theStreamInADiscardedEntityIsClosed() {
        AtomicInteger closed = new AtomicInteger();
        Supplier<InputStream> stream = () -> new ByteArrayInputStream(new byte[1]) {
            @Override
            public void close() {
                closed.incrementAndGet();
            }
        };
        Iterator<?> bodies = List.of(stream.get(), new InputStreamResource(stream.get()), stream.get())
                .iterator();
        calls.retrier.call(() -> ResponseEntity.status(503).body(bodies.next()));
        assertThat(closed).hasValue(2);
    }

    @Test
    void aCompleteBodyThatIsNotJsonIsNotRetried() {
        application.run(context -> {
            serve(FaultServer.body(200, "{\"half\":", "Content-Type: application/json"));
            RestClient client = restClient(context).build();
            assertThat(calls.run(() -> client.get().uri(server.url()).retrieve().body(Map.class)))
                    .isEqualTo("permanent after 1");
        });
    }

    @Test
    void theApplicationStartsWithNoHttpClientAtAll() {
        new ApplicationContextRunner()
                .withClassLoader(new FilteredClassLoader("org.springframework.web", "okhttp3", "feign"))
                .withConfiguration(
                        AutoConfigurations.of(RetryWatchAutoConfiguration.class, RetryHttpAutoConfiguration.class))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(FeignWatcher.class));
    }

    private void assertSeen(Task<?, ?> post) {
        assertThat(calls.run(() -> {
                    post.call();
                    throw new ConnectException();
                }))
                .isEqualTo("unsafe after 1");
    }

    private ApplicationContextRunner observedBy(ObservationRegistry registry) {
        return application
                .withBean(ObservationRegistry.class, () -> registry)
                .withConfiguration(AutoConfigurations.of(RestClientObservationAutoConfiguration.class));
    }

    private void serve(Reply... script) throws IOException {
        stopServer();
        server = new FaultServer(script);
    }

    private static RestClient.Builder restClient(ApplicationContext context) {
        return context.getBean(RestClient.Builder.class).requestFactory(new JdkClientHttpRequestFactory());
    }

    private Object post(RestClient client, String key) {
        return client.post()
                .uri(server.url())
                .header(KEY, key)
                .body("charge")
                .retrieve()
                .toBodilessEntity();
    }

    private Object post(WebClient client) {
        return client.post().uri(server.url()).retrieve().toBodilessEntity().block();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPostThatStartsOnlyAfterItsAttemptWasCutIsNotSentBesideTheRetry(boolean throughFilter) throws IOException {
        server = new FaultServer(status(200));
        Calls cutting = new Calls(policy -> policy.attemptTimeout(Duration.ofSeconds(1)));
        application.run(context -> {
            WebClient.Builder builder = context.getBean(WebClient.Builder.class);
            WebClient client =
                    (throughFilter ? builder.filter(new RetryExchangeFilter(calls.retrier)) : builder).build();
            Mono<?> post = client.post().uri(server.url()).retrieve().toBodilessEntity();
            // Loads the client's classes, which would use up the second attempt's time.
            client.get().uri(server.url()).retrieve().toBodilessEntity().block();
            CompletableFuture<ContextView> stalled = new CompletableFuture<>();
            RetriedPublishers.mono(
                            (RetrySite) cutting.retrier,
                            () -> RetryContext.current().attempt() > 1
                                    ? post
                                    : Mono.deferContextual(first -> {
                                        stalled.complete(first);
                                        return Mono.never();
                                    }))
                    .block();

            assertThatThrownBy(post.contextWrite(stalled.join())::block).isInstanceOf(CancellationException.class);
            assertThat(server.methods()).containsExactly("GET", "POST");
        });
    }
}
