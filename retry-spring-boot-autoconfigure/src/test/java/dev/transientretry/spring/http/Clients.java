package dev.transientretry.spring.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.Retrier;
import dev.transientretry.Steps;
import feign.Feign;
import feign.RequestLine;
import feign.Retryer;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import okhttp3.OkHttpClient;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.util.Timeout;
import org.springframework.beans.factory.config.BeanDefinitionCustomizer;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.util.function.ThrowingFunction;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.HttpExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Every supported client, behind one way to send a request and read its answer under a retrier. */
@SuppressWarnings("removal")
final class Clients implements AutoCloseable {

    /** How much of a client's requests can be seen. */
    enum Sight {
        WATCHED,
        /** The method is on failures, but requests that succeed are not seen. */
        FAILURES,
        UNSEEN,
        /** The retrier is in the client, not around it. */
        PER_REQUEST
    }

    interface Sender {
        Object send(String method, String url, Retrier retrier) throws Exception;
    }

    record Client(String name, Sight sight, Sender sender) {

        /** Sends one request under the retrier, and says how the call ended. */
        String call(Calls calls, String method, String url) {
            if (sight == Sight.UNSEEN && !isPost(method)) {
                return calls.run(() -> Steps.repeatable(() -> sender.send(method, url, calls.retrier)));
            } else if (sight != Sight.PER_REQUEST) {
                return calls.run(() -> sender.send(method, url, calls.retrier));
            }
            Throwable unused = catchThrowable(() -> sender.send(method, url, calls.retrier));
            return calls.ending();
        }
    }

    interface SpringApi {
        @HttpExchange
        String send(
                HttpMethod method,
                URI url,
                @org.springframework.web.bind.annotation.RequestBody(required = false) String body);
    }

    interface FeignApi {
        @RequestLine("GET")
        String get(URI url);

        @RequestLine("POST")
        String post(URI url, String body);
    }

    private static final String BODY = "charge";

    final List<Client> all = new ArrayList<>();
    private final Transports transports;
    private final CloseableHttpClient apache;

    Clients(Duration connectTimeout, Duration readTimeout) {
        transports = new Transports(connectTimeout, readTimeout);
        OkHttpClient okHttp = new OkHttpClient.Builder()
                .connectTimeout(connectTimeout)
                .readTimeout(readTimeout)
                .retryOnConnectionFailure(false)
                .build();
        apache = HttpClients.custom()
                .disableAutomaticRetries()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(Timeout.of(connectTimeout))
                                .setSocketTimeout(Timeout.of(readTimeout))
                                .build())
                        .build())
                .build();
        Supplier<Feign.Builder> feign = () -> Feign.builder()
                .retryer(Retryer.NEVER_RETRY)
                .options(new feign.Request.Options(connectTimeout, readTimeout, true));
        HttpClient jdk = HttpClient.newBuilder()
                .connectTimeout(connectTimeout)
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build();
        BeanDefinitionCustomizer keptOpen = definition -> definition.setDestroyMethodName("");
        Transports.application()
                .withBean(OkHttpClient.class, () -> okHttp)
                .withBean("jdk", Object.class, () -> jdk, keptOpen)
                .withBean("apache", Object.class, () -> apache, keptOpen)
                .run(context -> {
                    HttpClient jdkBean = context.getBean("jdk", HttpClient.class);
                    CloseableHttpClient apacheBean = context.getBean("apache", CloseableHttpClient.class);
                    addJdk(
                            "JDK HttpClient bean",
                            Sight.WATCHED,
                            readTimeout,
                            request -> jdkBean.send(request, HttpResponse.BodyHandlers.ofString()));
                    addJdk(
                            "JDK HttpClient bean, async",
                            Sight.WATCHED,
                            readTimeout,
                            request -> jdkBean.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                                    .get());
                    addApache("Apache bean", Sight.WATCHED, apacheBean);
                    for (var factory : List.of(
                            new JdkClientHttpRequestFactory(jdkBean),
                            new HttpComponentsClientHttpRequestFactory(apacheBean))) {
                        if (factory instanceof JdkClientHttpRequestFactory onJdk) {
                            onJdk.setReadTimeout(readTimeout);
                        }
                        RestClient twiceWatched = context.getBean(RestClient.Builder.class)
                                .requestFactory(factory)
                                .build();
                        add(
                                "RestClient on " + (factory.getClass().getName().contains("Jdk") ? "jdk" : "apache")
                                        + " bean",
                                Sight.WATCHED,
                                (method, url, retrier) -> send(twiceWatched, method, url));
                    }
                    addSpringClients(context);
                    addOkHttp("OkHttp bean", Sight.WATCHED, context.getBean(OkHttpClient.class));
                    addFeign(
                            "Feign, watched",
                            Sight.WATCHED,
                            feign.get().addCapability(context.getBean(FeignWatcher.class)));
                });
        addFeign("Feign", Sight.FAILURES, feign.get());
        WebClient webClient = WebClient.builder()
                .clientConnector(transports.connectors.get("reactor"))
                .build();
        add("WebClient by hand", Sight.FAILURES, (method, url, retrier) -> send(webClient, method, url));
        addOkHttp("OkHttp", Sight.UNSEEN, okHttp);
        addJdk(
                "JDK HttpClient",
                Sight.UNSEEN,
                readTimeout,
                request -> jdk.send(request, HttpResponse.BodyHandlers.ofString()));
        addUrlConnection(connectTimeout, readTimeout);
        addApache("Apache", Sight.UNSEEN, apache);
    }

    private void addApache(String name, Sight sight, CloseableHttpClient client) {
        add(name, sight, (method, url, retrier) -> {
            ClassicRequestBuilder request = ClassicRequestBuilder.create(method).setUri(url);
            return client.execute(
                    (isPost(method) ? request.setEntity(BODY) : request).build(), new BasicHttpClientResponseHandler());
        });
    }

    @Override
    public void close() throws Exception {
        apache.close();
        transports.close();
    }

    private void addSpringClients(ApplicationContext context) {
        transports.factories.forEach((name, factory) -> {
            RestClient client = context.getBean(RestClient.Builder.class)
                    .requestFactory(factory)
                    .build();
            RestClient bean =
                    (RestClient) context.getAutowireCapableBeanFactory().initializeBean(client, "client");
            add("RestClient bean on " + name, Sight.WATCHED, (method, url, retrier) -> send(bean, method, url));
            add(
                    "RetryInterceptor in a bean on " + name,
                    Sight.PER_REQUEST,
                    (method, url, retrier) -> send(
                            bean.mutate()
                                    .requestInterceptor(new RetryInterceptor(retrier))
                                    .build(),
                            method,
                            url));
            RestTemplate template = context.getBean(RestTemplateBuilder.class)
                    .requestFactory(() -> factory)
                    .build();
            add("RestClient on " + name, Sight.WATCHED, (method, url, retrier) -> send(client, method, url));
            add(
                    "RestTemplate on " + name,
                    Sight.WATCHED,
                    (method, url, retrier) -> isPost(method)
                            ? template.postForObject(url, BODY, String.class)
                            : template.getForObject(url, String.class));
            add(
                    "RetryInterceptor on " + name,
                    Sight.PER_REQUEST,
                    (method, url, retrier) -> send(
                            client.mutate()
                                    .requestInterceptor(new RetryInterceptor(retrier))
                                    .build(),
                            method,
                            url));
            if (name.equals("jdk")) {
                SpringApi api = HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client))
                        .build()
                        .createClient(SpringApi.class);
                add(
                        "HTTP interface",
                        Sight.WATCHED,
                        (method, url, retrier) ->
                                api.send(HttpMethod.valueOf(method), URI.create(url), isPost(method) ? BODY : null));
            }
        });
        transports.connectors.forEach((name, connector) -> {
            WebClient client = context.getBean(WebClient.Builder.class)
                    .clientConnector(connector)
                    .build();
            add("WebClient on " + name, Sight.WATCHED, (method, url, retrier) -> send(client, method, url));
            add(
                    "RetryExchangeFilter on " + name,
                    Sight.PER_REQUEST,
                    (method, url, retrier) -> send(
                            client.mutate()
                                    .filter(new RetryExchangeFilter(retrier))
                                    .build(),
                            method,
                            url));
        });
    }

    private void addJdk(String name, Sight sight, Duration readTimeout, ThrowingFunction<HttpRequest, Object> send) {
        add(name, sight, (method, url, retrier) -> {
            HttpRequest.Builder request =
                    HttpRequest.newBuilder(URI.create(url)).timeout(readTimeout);
            return send.applyWithException(
                    (isPost(method) ? request.POST(HttpRequest.BodyPublishers.ofString(BODY)) : request).build());
        });
    }

    private void addUrlConnection(Duration connectTimeout, Duration readTimeout) {
        add("HttpURLConnection", Sight.UNSEEN, (method, url, retrier) -> {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(url).toURL().openConnection();
            connection.setConnectTimeout((int) connectTimeout.toMillis());
            connection.setReadTimeout((int) readTimeout.toMillis());
            if (isPost(method)) {
                // Streaming keeps it from sending the POST again by itself.
                connection.setFixedLengthStreamingMode(BODY.length());
                connection.setDoOutput(true);
                connection.getOutputStream().write(BODY.getBytes(UTF_8));
            }
            try (InputStream body = connection.getInputStream()) {
                return body.readAllBytes();
            }
        });
    }

    private void addOkHttp(String name, Sight sight, OkHttpClient client) {
        add(name, sight, (method, url, retrier) -> {
            RequestBody body = isPost(method) ? RequestBody.create(BODY.getBytes(UTF_8)) : null;
            Response response = client.newCall(new okhttp3.Request.Builder()
                            .url(url)
                            .method(method, body)
                            .build())
                    .execute();
            return response.isSuccessful() ? response.body().string() : response;
        });
    }

    private void addFeign(String name, Sight sight, Feign.Builder builder) {
        FeignApi api = builder.target(feign.Target.EmptyTarget.create(FeignApi.class));
        add(
                name,
                sight,
                (method, url, retrier) -> isPost(method) ? api.post(URI.create(url), BODY) : api.get(URI.create(url)));
    }

    private void add(String name, Sight sight, Sender sender) {
        all.add(new Client(name, sight, sender));
    }

    private static String send(RestClient client, String method, String url) {
        return (isPost(method)
                        ? client.post().uri(url).body(BODY)
                        : client.get().uri(url))
                .retrieve()
                .body(String.class);
    }

    private static String send(WebClient client, String method, String url) {
        return (isPost(method)
                        ? client.post().uri(url).bodyValue(BODY)
                        : client.get().uri(url))
                .retrieve()
                .bodyToMono(String.class)
                .block();
    }

    private static boolean isPost(String method) {
        return method.equals("POST");
    }
}
