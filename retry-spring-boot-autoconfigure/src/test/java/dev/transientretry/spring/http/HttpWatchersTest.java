package dev.transientretry.spring.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Reply;
import dev.transientretry.spring.testing.WatcherContract;
import feign.Feign;
import feign.Retryer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.h2.tools.Server;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.mockito.Mockito;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

@ParameterizedClass
@MethodSource("clients")
@SuppressWarnings("removal")
class HttpWatchersTest extends WatcherContract {

    interface Poster {
        void post(String url, Runnable afterAnswer) throws Exception;
    }

    /** One attempt, so that the call around it is the one that decides. */
    private static final Retrier ONCE =
            Retrier.of(RetryPolicy.builder().maxAttempts(1).build());

    @Parameter
    Poster client;

    private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
    private final AtomicInteger effects = new AtomicInteger();
    private final FaultServer server =
            closeAfterwards(new FaultServer((request, socket) -> script.remove().to(request, socket)));

    HttpWatchersTest() throws IOException {}

    static Stream<Named<Poster>> clients() {
        return Stream.of(
                Named.of(
                        "RestClient from a builder bean",
                        (url, after) -> post(watched(RestClient.builder()), url, after)),
                Named.of(
                        "RestClient derived from a bean",
                        (url, after) -> post(watched(RestClient.create()).mutate(), url, after)),
                Named.of(
                        "RetryInterceptor",
                        (url, after) ->
                                post(RestClient.builder().requestInterceptor(new RetryInterceptor(ONCE)), url, after)),
                Named.of("RestTemplate", (url, after) -> {
                    RestTemplate template = watched(new RestTemplate(new JdkClientHttpRequestFactory()));
                    template.getInterceptors().add(interceptor(after));
                    template.postForLocation(url, "charge");
                }),
                Named.of("WebClient", (url, after) -> post(watched(WebClient.builder()), url, after)),
                Named.of(
                        "RetryExchangeFilter",
                        (url, after) -> post(WebClient.builder().filter(new RetryExchangeFilter(ONCE)), url, after)),
                Named.of(
                        "JDK",
                        (url, after) -> check(watched(HttpClient.newHttpClient())
                                .send(jdkPost(url), handler(after))
                                .statusCode())),
                Named.of(
                        "JDK, async",
                        (url, after) -> check(watched(HttpClient.newHttpClient())
                                .sendAsync(jdkPost(url), handler(after))
                                .get()
                                .statusCode())),
                Named.of("Apache", HttpWatchersTest::postWithApache),
                Named.of("OkHttp", (url, after) -> {
                    try (okhttp3.Response response = okHttpPost(url, after).execute()) {
                        check(response.code());
                    }
                }),
                Named.of("OkHttp, enqueued", HttpWatchersTest::enqueueWithOkHttp),
                Named.of(
                        "Feign",
                        (url, after) -> Feign.builder()
                                .retryer(Retryer.NEVER_RETRY)
                                .addCapability(new FeignWatcher())
                                .decoder((response, type) -> {
                                    after.run();
                                    return "charged";
                                })
                                .target(Clients.FeignApi.class, url)
                                .post(URI.create(url), "charge")));
    }

    @Override
    protected void write(Server behaviour, Runnable afterAnswer) throws Exception {
        script.add((request, socket) -> {
            effects.addAndGet(behaviour == Server.REFUSES ? 0 : 1);
            Reply reply = switch (behaviour) {
                case REFUSES -> FaultServer.status(429);
                case ANSWERS -> FaultServer.OK;
                case HANGS_UP -> FaultServer.EMPTY;
                case STAYS_SILENT -> FaultServer.SILENCE;
            };
            reply.to(request, socket);
        });
        client.post(server.url(), afterAnswer);
    }

    @Override
    protected int effects() {
        return effects.get();
    }

    private static void post(RestClient.Builder builder, String url, Runnable after) {
        builder.requestFactory(new JdkClientHttpRequestFactory())
                .requestInterceptor(interceptor(after))
                .build()
                .post()
                .uri(url)
                .body("charge")
                .retrieve()
                .toBodilessEntity();
    }

    private static void post(WebClient.Builder builder, String url, Runnable after) {
        builder.filter((request, next) -> next.exchange(request).doOnNext(response -> after.run()))
                .build()
                .post()
                .uri(url)
                .bodyValue("charge")
                .retrieve()
                .toBodilessEntity()
                .block();
    }

    private static ClientHttpRequestInterceptor interceptor(Runnable after) {
        return (request, body, execution) -> {
            ClientHttpResponse response = execution.execute(request, body);
            try {
                after.run();
            } catch (UncheckedIOException failure) {
                // As an interceptor's own network call would throw it.
                throw new ConnectException(failure.getMessage());
            }
            return response;
        };
    }

    private static HttpRequest jdkPost(String url) {
        return HttpRequest.newBuilder(URI.create(url))
                .POST(HttpRequest.BodyPublishers.ofString("charge"))
                .build();
    }

    private static HttpResponse.BodyHandler<Void> handler(Runnable after) {
        return response -> {
            after.run();
            return HttpResponse.BodySubscribers.discarding();
        };
    }

    private static void postWithApache(String url, Runnable after) throws IOException {
        try (CloseableHttpClient apache = watched(HttpClients.custom()
                .disableAutomaticRetries()
                .addResponseInterceptorLast((response, entity, context) -> after.run())
                .build())) {
            apache.execute(
                    ClassicRequestBuilder.post(url).setEntity("charge").build(), new BasicHttpClientResponseHandler());
        }
    }

    private static okhttp3.Call okHttpPost(String url, Runnable after) {
        return watched(new OkHttpClient())
                .newBuilder()
                .addNetworkInterceptor(chain -> {
                    okhttp3.Response response = chain.proceed(chain.request());
                    try {
                        after.run();
                    } catch (RuntimeException failure) {
                        throw new IOException(failure);
                    }
                    return response;
                })
                .retryOnConnectionFailure(false)
                .build()
                .newCall(new okhttp3.Request.Builder()
                        .url(url)
                        .post(RequestBody.create("charge".getBytes(UTF_8)))
                        .build());
    }

    private static void enqueueWithOkHttp(String url, Runnable after) throws Exception {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        okHttpPost(url, after).enqueue(new okhttp3.Callback() {
            @Override
            public void onResponse(okhttp3.Call call, okhttp3.Response response) {
                response.close();
                status.complete(response.code());
            }

            @Override
            public void onFailure(okhttp3.Call call, IOException failure) {
                status.completeExceptionally(failure);
            }
        });
        check(status.get());
    }

    private static void check(int status) {
        if (status != 200) {
            throw new HttpClientErrorException(HttpStatusCode.valueOf(status));
        }
    }

    @Override
    protected Stream<Object> mocksAndSpies() {
        return Stream.concat(
                Stream.of(
                                RestTemplate.class,
                                RestTemplateBuilder.class,
                                RestClient.class,
                                RestClient.Builder.class,
                                WebClient.class,
                                WebClient.Builder.class,
                                OkHttpClient.class,
                                HttpClient.class,
                                CloseableHttpClient.class)
                        .map(Mockito::mock),
                Stream.of(RestClient.create(), WebClient.create(), new RestTemplate(), new OkHttpClient())
                        .map(Mockito::spy));
    }
}
