package dev.transientretry.spring.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import com.stripe.Stripe;
import com.stripe.StripeClient;
import com.stripe.model.Charge;
import com.stripe.param.ChargeCreateParams;
import dev.transientretry.Outcome;
import dev.transientretry.RetryContext;
import dev.transientretry.Steps;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.test.Faults;
import dev.transientretry.test.RetryRecorder;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.BasicHttpClientResponseHandler;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Clients that are no beans, under the default policy, with charges counted at the server. */
@SuppressWarnings("removal")
class UnwatchedClientsTest {

    private static final FaultServer.Reply CHARGED = FaultServer.body(200, "{\"id\":\"ch_1\",\"object\":\"charge\"}");
    private static final ChargeCreateParams AMOUNT =
            ChargeCreateParams.builder().setAmount(2900L).build();

    public interface Payer {
        void pay(String url) throws Exception;
    }

    /** Its own method charges directly, and {@link Shop} charges through it. */
    public abstract static class Direct implements Payer {
        @TransientRetry
        public void checkOut(String url) throws Exception {
            pay(url);
            deadlockOnce();
        }
    }

    public static class Shop {
        private final Payer payer;

        Shop(Payer payer) {
            this.payer = payer;
        }

        @TransientRetry
        public void checkOut(String url) throws Exception {
            payer.pay(url);
            deadlockOnce();
        }

        @TransientRetry
        public void checkOutInAStep(String url) throws Exception {
            Steps.once("charge", () -> payer.pay(url));
            deadlockOnce();
        }
    }

    static void deadlockOnce() {
        if (RetryContext.current().attempt() == 1) {
            throw new CannotAcquireLockException("deadlock");
        }
    }

    static class StripeStatic extends Direct {
        @Override
        public void pay(String url) throws Exception {
            Charge.create(AMOUNT);
        }
    }

    static class StripeLocal extends Direct {
        @Override
        public void pay(String url) throws Exception {
            stripe().v1().charges().create(AMOUNT);
        }
    }

    static class StripeField extends Direct {
        private final StripeClient client = stripe();

        @Override
        public void pay(String url) throws Exception {
            client.v1().charges().create(AMOUNT);
        }
    }

    static StripeClient stripe() {
        return StripeClient.builder()
                .setApiKey("sk_test_dummy")
                .setApiBase(Stripe.getApiBase())
                .setMaxNetworkRetries(0)
                .build();
    }

    static class UrlConnection extends Direct {
        @Override
        public void pay(String url) throws Exception {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(url).toURL().openConnection();
            connection.setDoOutput(true);
            connection.setFixedLengthStreamingMode(1);
            connection.getOutputStream().write('1');
            connection.getInputStream().close();
        }
    }

    static class TemplateField extends Direct {
        private final RestTemplate client = new RestTemplate();

        @Override
        public void pay(String url) throws Exception {
            client.postForEntity(url, "charge", String.class);
        }
    }

    static class TemplateStatic extends Direct {
        private static final RestTemplate CLIENT = new RestTemplate();

        @Override
        public void pay(String url) throws Exception {
            CLIENT.postForEntity(url, "charge", String.class);
        }
    }

    static class TemplateLocal extends Direct {
        @Override
        public void pay(String url) throws Exception {
            RestTemplate client = new RestTemplate();
            client.postForEntity(url, "charge", String.class);
        }
    }

    static class RestField extends Direct {
        private final RestClient client = RestClient.create();

        @Override
        public void pay(String url) throws Exception {
            client.post().uri(url).body("charge").retrieve().toBodilessEntity();
        }
    }

    static class RestStatic extends Direct {
        private static final RestClient CLIENT = RestClient.create();

        @Override
        public void pay(String url) throws Exception {
            CLIENT.post().uri(url).body("charge").retrieve().toBodilessEntity();
        }
    }

    static class RestLocal extends Direct {
        @Override
        public void pay(String url) throws Exception {
            RestClient client = RestClient.create();
            client.post().uri(url).body("charge").retrieve().toBodilessEntity();
        }
    }

    static class JdkField extends Direct {
        private final HttpClient client = HttpClient.newHttpClient();

        @Override
        public void pay(String url) throws Exception {
            client.send(
                    HttpRequest.newBuilder(URI.create(url))
                            .POST(HttpRequest.BodyPublishers.ofString("charge"))
                            .build(),
                    HttpResponse.BodyHandlers.discarding());
        }
    }

    static class JdkStatic extends Direct {
        private static final HttpClient CLIENT = HttpClient.newHttpClient();

        @Override
        public void pay(String url) throws Exception {
            CLIENT.send(
                    HttpRequest.newBuilder(URI.create(url))
                            .POST(HttpRequest.BodyPublishers.ofString("charge"))
                            .build(),
                    HttpResponse.BodyHandlers.discarding());
        }
    }

    static class JdkLocal extends Direct {
        @Override
        public void pay(String url) throws Exception {
            HttpClient client = HttpClient.newHttpClient();
            client.send(
                    HttpRequest.newBuilder(URI.create(url))
                            .POST(HttpRequest.BodyPublishers.ofString("charge"))
                            .build(),
                    HttpResponse.BodyHandlers.discarding());
        }
    }

    static class OkField extends Direct {
        private final OkHttpClient client = new OkHttpClient();

        @Override
        public void pay(String url) throws Exception {
            client.newCall(new Request.Builder()
                            .url(url)
                            .post(RequestBody.create(new byte[1]))
                            .build())
                    .execute()
                    .close();
        }
    }

    static class OkStatic extends Direct {
        private static final OkHttpClient CLIENT = new OkHttpClient();

        @Override
        public void pay(String url) throws Exception {
            CLIENT.newCall(new Request.Builder()
                            .url(url)
                            .post(RequestBody.create(new byte[1]))
                            .build())
                    .execute()
                    .close();
        }
    }

    static class OkLocal extends Direct {
        @Override
        public void pay(String url) throws Exception {
            OkHttpClient client = new OkHttpClient();
            client.newCall(new Request.Builder()
                            .url(url)
                            .post(RequestBody.create(new byte[1]))
                            .build())
                    .execute()
                    .close();
        }
    }

    static class ApacheField extends Direct {
        private final CloseableHttpClient client = HttpClients.createDefault();

        @Override
        public void pay(String url) throws Exception {
            client.execute(new HttpPost(url), new BasicHttpClientResponseHandler());
        }
    }

    static class ApacheStatic extends Direct {
        private static final CloseableHttpClient CLIENT = HttpClients.createDefault();

        @Override
        public void pay(String url) throws Exception {
            CLIENT.execute(new HttpPost(url), new BasicHttpClientResponseHandler());
        }
    }

    static class ApacheLocal extends Direct {
        @Override
        public void pay(String url) throws Exception {
            CloseableHttpClient client = HttpClients.createDefault();
            client.execute(new HttpPost(url), new BasicHttpClientResponseHandler());
        }
    }

    static Stream<Named<Class<?>>> payers() {
        return Stream.of(UnwatchedClientsTest.class.getDeclaredClasses())
                .filter(type -> type.getSuperclass() == Direct.class)
                .map(type -> Named.of(type.getSimpleName(), type));
    }

    /** Calls the application, and gives the requests that the server acted on. */
    private static List<String> run(Outcome outcome, List<Class<?>> beans, Use use, FaultServer.Reply... replies)
            throws IOException {
        try (FaultServer server = new FaultServer(replies)) {
            Stripe.apiKey = "sk_test_dummy";
            Stripe.enableTelemetry = false;
            Stripe.setMaxNetworkRetries(0);
            Stripe.overrideApiBase(server.url().replaceAll("/$", ""));
            Apps.virtual(beans.toArray(Class<?>[]::new)).run(context -> {
                Throwable failure = catchThrowable(() -> use.on(context, server.url()));
                assertThat(context.getBean(RetryRecorder.class).outcomes("default"))
                        .as("after %s", failure)
                        .containsExactly(outcome);
            });
            // Like Stripe, the server acts once on each key. Stripe's client makes a key for each call, and may itself
            // send it twice.
            Set<String> keys = new HashSet<>();
            return server.received().stream()
                    .filter(request -> request.key() == null || keys.add(request.key()))
                    .map(FaultServer.Received::method)
                    .toList();
        }
    }

    private interface Use {
        void on(ApplicationContext context, String url) throws Exception;
    }

    @ParameterizedTest
    @MethodSource("payers")
    void aChargeIsMadeOnce(Class<?> payer) throws IOException {

        for (FaultServer.Reply reply : List.of(FaultServer.EMPTY, CHARGED)) {
            assertThat(run(
                            Outcome.UNSAFE,
                            List.of(payer),
                            (context, url) -> context.getBean(Direct.class).checkOut(url),
                            reply))
                    .containsExactly("POST");
            assertThat(run(
                            Outcome.UNSAFE,
                            List.of(payer, Shop.class),
                            (context, url) -> context.getBean(Shop.class).checkOut(url),
                            reply))
                    .containsExactly("POST");
        }
        Use inAStep = (context, url) -> context.getBean(Shop.class).checkOutInAStep(url);
        assertThat(run(Outcome.UNSAFE, List.of(payer, Shop.class), inAStep, FaultServer.EMPTY))
                .containsExactly("POST");
        assertThat(run(Outcome.SUCCESS_AFTER_RETRY, List.of(payer, Shop.class), inAStep, CHARGED))
                .containsExactly("POST");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void startUpWarnsOfTheCallPathAndTheRemedy(CapturedOutput output) {
        Apps.virtual(StripeField.class, Shop.class)
                .run(context -> await().untilAsserted(
                                () -> assertThat(output.getAll().lines())
                                        .filteredOn(line -> line.contains("Shop.checkOut ->"))
                                        .singleElement()
                                        .asString()
                                        .contains("StripeField.pay -> ChargeService.create", "Steps.once")));
    }

    static class Catalogue {
        private final RestClient client = RestClient.create();

        @TransientRetry
        public String read(String url) {
            return client.get().uri(url).retrieve().body(String.class);
        }

        @TransientRetry
        public void readWithToken(String url, boolean alsoCharge) {
            Steps.repeatable(
                    () -> client.post().uri(url).body("token").retrieve().toBodilessEntity());
            if (alsoCharge) {
                Steps.once(
                        "charge",
                        () -> client.patch().uri(url).body("charge").retrieve().toBodilessEntity());
            }
            client.get().uri(url).retrieve().toBodilessEntity();
        }
    }

    @Test
    void aReadOnAHandBuiltClientIsRetried() throws IOException {
        assertThat(run(
                        Outcome.SUCCESS_AFTER_RETRY,
                        List.of(Catalogue.class),
                        (context, url) -> context.getBean(Catalogue.class).read(url),
                        FaultServer.status(503),
                        FaultServer.status(503),
                        FaultServer.OK))
                .containsExactly("GET", "GET", "GET");
    }

    @Test
    void aTokenRequestDoesNotStopTheRetry() throws IOException {
        assertThat(run(
                        Outcome.SUCCESS_AFTER_RETRY,
                        List.of(Catalogue.class),
                        (context, url) -> context.getBean(Catalogue.class).readWithToken(url, false),
                        FaultServer.EMPTY,
                        FaultServer.OK,
                        FaultServer.status(502),
                        FaultServer.OK))
                .containsExactly("POST", "POST", "GET", "POST", "GET");
    }

    @Test
    void aChargeBesideATokenRequestIsStillProtected() throws IOException {
        assertThat(run(
                        Outcome.UNSAFE,
                        List.of(Catalogue.class),
                        (context, url) -> context.getBean(Catalogue.class).readWithToken(url, true),
                        FaultServer.OK,
                        FaultServer.status(502),
                        FaultServer.OK))
                .containsExactly("POST", "PATCH");
    }

    @Test
    void injectedFaultsAreRetriedSinceTheMethodDidNotRun() throws IOException {
        Use injecting = (context, url) -> {
            context.getBean(Faults.class).script("default", new SocketTimeoutException("Read timed out"));
            context.getBean(Direct.class).checkOut(url);
        };
        assertThat(run(Outcome.SUCCESS_AFTER_RETRY, List.of(JdkField.class, Faults.class), injecting, CHARGED))
                .containsExactly("POST");
    }

    @Test
    void aMockThatTimesOutIsRetried() throws Exception {
        Payer payer = mock(StripeField.class);
        doThrow(new SocketTimeoutException("Read timed out"))
                .doNothing()
                .when(payer)
                .pay("url");
        Apps.virtual().withBean(Shop.class, () -> new Shop(payer)).run(context -> {
            context.getBean(Shop.class).checkOut("url");
            assertThat(context.getBean(RetryRecorder.class).outcomes("default"))
                    .containsExactly(Outcome.SUCCESS_AFTER_RETRY);
        });
    }
}
