package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.JDBC;
import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.POLICIES;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.h2Url;
import static dev.transientretry.spring.durable.Apps.retry;
import static dev.transientretry.spring.durable.StoredCall.State.DEAD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.spring.testing.PostgresServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.servlet.autoconfigure.actuate.web.ServletManagementContextAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.web.server.servlet.context.AnnotationConfigServletWebServerApplicationContext;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
class StoreEndpointIT {

    private static final String EXPOSED = "management.endpoints.web.exposure.include=transientretrystore";
    private static final String WRITABLE = "management.endpoint.transientretrystore.access=UNRESTRICTED";

    private final Remote remote = new Remote();
    private final HttpClient client = HttpClient.newHttpClient();
    private WebApplicationContextRunner app;
    private String base;

    @BeforeEach
    void makeApplication(@TempDir Path folder) {
        app = new WebApplicationContextRunner(AnnotationConfigServletWebServerApplicationContext::new)
                .withConfiguration(AutoConfigurations.of(retry()))
                .withConfiguration(AutoConfigurations.of(JDBC))
                .withConfiguration(AutoConfigurations.of(
                        TomcatServletWebServerAutoConfiguration.class,
                        DispatcherServletAutoConfiguration.class,
                        WebMvcAutoConfiguration.class,
                        HttpMessageConvertersAutoConfiguration.class,
                        JacksonAutoConfiguration.class,
                        EndpointAutoConfiguration.class,
                        WebEndpointAutoConfiguration.class,
                        ManagementContextAutoConfiguration.class,
                        ServletManagementContextAutoConfiguration.class))
                .withPropertyValues(POLICIES)
                .withPropertyValues(
                        PARKED,
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "spring.datasource.url=" + h2Url(folder))
                .withBean(Mailer.class, remote);
    }

    @Test
    void itIsNotExposedByDefault() {
        app.run(context -> {
            fill(context, 0);

            assertThat(send("GET", "").statusCode()).isEqualTo(404);
        });
    }

    @Test
    void exposedItReadsButRefusesWritesAndShowsNoArgumentOrMessage(CapturedOutput log) {
        app.withPropertyValues(EXPOSED).run(context -> {
            fill(context, 1);
            String id = calls(context, DEAD).get(0).id();

            assertThat(json("GET", "").at("/policies/mail")).hasToString("{\"stored\":1,\"dead\":1}");
            assertThat(json("GET", "/dead/" + id).at("/call/lastFailure").asString())
                    .isEqualTo("java.lang.IllegalArgumentException");
            for (String path : List.of("/dead", "/stored", "/dead/" + id)) {
                assertThat(send("GET", path).body()).contains("Mailer.send").doesNotContain("secret");
                assertThat(send("POST", path + "?policy=mail").statusCode()).isEqualTo(405);
                assertThat(send("DELETE", path + "?policy=mail").statusCode()).isEqualTo(405);
            }
            assertThat(calls(context, DEAD)).hasSize(1);
        });
        assertThat(log)
                .contains("Mailer.send (policy mail) is a dead letter (permanent)")
                .doesNotContain("secret");
    }

    @Test
    void grantedAccessItReplaysAndDeletesOneCallOrAPolicys() {
        app.withPropertyValues(EXPOSED, WRITABLE).run(context -> {
            fill(context, 4);
            List<StoredCall> letters = calls(context, DEAD);
            remote.recover();

            assertThat(changed("DELETE", "/dead/" + letters.get(0).id())).isOne();
            assertThat(changed("DELETE", "/dead/" + letters.get(0).id())).isZero();
            assertThat(changed("DELETE", "/stored/" + letters.get(1).id())).isZero();
            assertThat(changed("DELETE", "/stored?policy=mail")).isOne();
            assertThat(changed("POST", "/dead/" + letters.get(1).id())).isOne();
            assertThat(changed("POST", "/dead?policy=other")).isZero();
            assertThat(changed("POST", "/dead?policy=mail")).isEqualTo(2);
            eventually().until(() -> json("GET", "").get("policies").isEmpty());
            assertThat(remote.received).containsExactlyInAnyOrder("secret 1", "secret 2", "secret 3");
        });
    }

    @Test
    void pagesMissNothingWhileCallsAreDeletedAndBadRequestsAreRefused() {
        app.withPropertyValues(EXPOSED, WRITABLE).run(context -> {
            fill(context, 5);
            List<String> all = calls(context, DEAD).stream().map(StoredCall::id).toList();
            List<String> seen = new ArrayList<>();
            for (String after = ""; after != null; ) {
                JsonNode page = json("GET", "/dead?policy=mail&limit=2" + after);
                page.get("calls").forEach(call -> seen.add(call.get("id").asString()));
                changed("DELETE", "/dead/" + seen.get(seen.size() - 1));
                after = page.hasNonNull("next") ? "&after=" + page.get("next").asString() : null;
            }

            assertThat(seen).isEqualTo(all);
            assertThat(json("GET", "/dead?policy=%27%20or%20%271%27=%271").get("calls"))
                    .isEmpty();
            assertThat(send("GET", "/dead/unknown").statusCode()).isEqualTo(404);
            assertThat(send("DELETE", "/dead").statusCode()).isEqualTo(400);
            for (String bad : List.of("/alive", "/dead?limit=0", "/dead?limit=201", "/dead?limit=x", "/dead?after=x")) {
                assertThat(send("GET", bad).statusCode()).as(bad).isEqualTo(400);
            }
        });
    }

    @Test
    void aNulInANameMatchesNothingOnPostgres() {
        app.withPropertyValues(EXPOSED)
                .withPropertyValues(PostgresServer.shared().newDataSourceProperties())
                .run(context -> {
                    fill(context, 1);
                    assertThat(json("GET", "/dead?policy=%00").get("calls")).isEmpty();
                    assertThat(json("GET", "/dead?policy=mail").get("calls")).hasSize(1);
                });
    }

    /** Makes this many dead letters, and one stored call. */
    private void fill(ApplicationContext context, int deadLetters) {
        base = "http://127.0.0.1:"
                + ((AnnotationConfigServletWebServerApplicationContext)
                                ((org.springframework.boot.test.context.assertj.AssertableWebApplicationContext)
                                                context)
                                        .getSourceApplicationContext())
                        .getWebServer()
                        .getPort()
                + "/actuator/transientretrystore";
        Mailer mailer = context.getBean(Mailer.class);
        IntStream.range(0, deadLetters).forEach(i -> mailer.send("secret " + i));
        remote.failWith(new IllegalArgumentException("secret message"));
        drain(context);
        remote.failWith(Remote.outage());
        mailer.send("secret that waits");
    }

    private int changed(String method, String path) throws Exception {
        return json(method, path).get("count").asInt();
    }

    private JsonNode json(String method, String path) throws Exception {
        HttpResponse<String> response = send(method, path);
        assertThat(response.statusCode()).isEqualTo(200);
        return JsonMapper.shared().readTree(response.body());
    }

    private HttpResponse<String> send(String method, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return client.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
