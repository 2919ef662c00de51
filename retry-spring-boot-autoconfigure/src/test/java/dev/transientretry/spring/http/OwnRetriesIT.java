package dev.transientretry.spring.http;

import static dev.transientretry.spring.testing.FaultServer.EMPTY;
import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Reply;
import feign.Feign;
import java.io.IOException;
import java.net.URI;
import java.net.URLConnection;
import java.util.Collections;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.junit.jupiter.api.Test;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.web.client.RestClient;

/** The table in docs/http.md: the requests that one call makes with no retry of ours, as "GET / POST". */
class OwnRetriesIT {

    private interface Sender {
        void send(String method, String url) throws Exception;
    }

    @Test
    void theJdkClientRepeatsOnlyAGet() throws IOException {
        assertThat(requests(on(ClientHttpRequestFactoryBuilder.jdk()), EMPTY)).isEqualTo("2 / 1");
    }

    @Test
    void httpUrlConnectionRepeatsAPostUnlessSpringStreamsIt() throws IOException {
        assertThat(requests(on(ClientHttpRequestFactoryBuilder.simple()), EMPTY))
                .isEqualTo("2 / 1");
        Sender plain = (method, url) -> {
            URLConnection connection = URI.create(url).toURL().openConnection();
            if (method.equals("POST")) {
                connection.setDoOutput(true);
                connection.getOutputStream().write(1);
            }
            connection.getInputStream().close();
        };
        assertThat(requests(plain, EMPTY)).isEqualTo("2 / 2");
    }

    @Test
    void apacheRepeatsALostGetAndAnyRequestThatWasTurnedAway() throws IOException {
        Sender apache = on(ClientHttpRequestFactoryBuilder.httpComponents());
        assertThat(requests(apache, EMPTY)).isEqualTo("2 / 1");
        assertThat(requests(apache, status(503))).isEqualTo("2 / 2");
    }

    @Test
    void okHttpRepeatsAPostWhenAKeptConnectionDies() throws IOException {
        OkHttpClient client = new OkHttpClient();
        Sender okHttp = (method, url) -> client.newCall(new Request.Builder()
                        .url(url)
                        .method(method, method.equals("POST") ? RequestBody.create(new byte[1]) : null)
                        .build())
                .execute()
                .close();
        assertThat(requests(okHttp, status(408))).isEqualTo("2 / 2");
        try (FaultServer server = new FaultServer(OK, EMPTY, OK)) {
            assertThat(catchThrowable(() -> {
                        okHttp.send("GET", server.url());
                        okHttp.send("POST", server.url());
                    }))
                    .isNull();
            assertThat(server.methods()).containsExactly("GET", "POST", "POST");
        }
    }

    @Test
    void feignsDefaultRetryerRepeatsEverything() throws IOException {
        Clients.FeignApi api = Feign.builder().target(feign.Target.EmptyTarget.create(Clients.FeignApi.class));
        Sender feign = (method, url) -> {
            String unused = method.equals("POST") ? api.post(URI.create(url), "charge") : api.get(URI.create(url));
        };
        assertThat(requests(feign, EMPTY)).isEqualTo("10 / 5");
    }

    @Test
    void reactorNettyAndJettyRepeatNothingThatArrived() throws IOException {
        assertThat(requests(on(ClientHttpRequestFactoryBuilder.reactor()), EMPTY))
                .isEqualTo("1 / 1");
        assertThat(requests(on(ClientHttpRequestFactoryBuilder.jetty()), EMPTY)).isEqualTo("1 / 1");
    }

    private static Sender on(ClientHttpRequestFactoryBuilder<?> factory) {
        RestClient client = RestClient.builder().requestFactory(factory.build()).build();
        return (method, url) -> (method.equals("POST")
                        ? client.post().uri(url).body("charge")
                        : client.get().uri(url))
                .retrieve()
                .toBodilessEntity();
    }

    private static String requests(Sender sender, Reply fault) throws IOException {
        try (FaultServer server = new FaultServer(fault)) {
            Throwable unused = catchThrowable(() -> sender.send("GET", server.url()));
            unused = catchThrowable(() -> sender.send("POST", server.url()));
            return Collections.frequency(server.methods(), "GET") + " / "
                    + Collections.frequency(server.methods(), "POST");
        }
    }
}
