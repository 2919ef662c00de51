package dev.transientretry.spring.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.site.SiteRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.MapPropertySource;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.HttpServerErrorException;

/** Over real HTTP, against Tomcat on loopback. */
@ExtendWith(OutputCaptureExtension.class)
class EndpointTest {

    static final String EXPOSED = "management.endpoints.web.exposure.include=transientretry,prometheus";

    @EnableAutoConfiguration
    @Import(Shop.class)
    static class Application {}

    @RestController
    static class Shop {
        @TransientRetry(value = "inventory", maxAttempts = 2)
        public void stock(String token) {
            throw HttpServerErrorException.create(
                    "503 on GET http://host/?token=" + token,
                    HttpStatus.SERVICE_UNAVAILABLE,
                    "",
                    new org.springframework.http.HttpHeaders(),
                    new byte[0],
                    null);
        }

        @GetMapping("/patient")
        @TransientRetry("patient")
        public ResponseEntity<String> patient() {
            return ResponseEntity.status(503).body("busy");
        }
    }

    final HttpClient client = HttpClient.newHttpClient();
    final Map<String, Object> live = new ConcurrentHashMap<>(Map.of(
            "transient-retry.policies.inventory.backoff.delay",
            "1ms",
            "transient-retry.policies.patient.backoff.delay",
            "10m"));
    ConfigurableApplicationContext context;

    void start(String... properties) {
        String unwanted = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.matches("org.springframework.*(jdbc|r2dbc|jpa|hibernate|cloud|security).*"))
                .collect(Collectors.joining(","));
        context = new SpringApplicationBuilder(Application.class)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "spring.autoconfigure.exclude=" + Apps.ofOtherServers() + "," + unwanted)
                .properties(properties)
                .initializers(starting ->
                        starting.getEnvironment().getPropertySources().addFirst(new MapPropertySource("live", live)))
                .run();
    }

    HttpRequest request(String method, String path) {
        return HttpRequest.newBuilder(URI.create(
                        "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("Content-Type", "application/json")
                .build();
    }

    HttpResponse<String> send(String method, String path) throws IOException, InterruptedException {
        return client.send(request(method, path), HttpResponse.BodyHandlers.ofString());
    }

    @AfterEach
    void stop() {
        context.close();
    }

    @Test
    void itIsNotReachableByDefault() throws Exception {
        start();
        assertThat(send("GET", "/actuator/transientretry").statusCode()).isEqualTo(404);
    }

    @Test
    void itShowsPoliciesMethodsAndRecentGiveUpsButNoSecretAndRefusesWrites(CapturedOutput output) throws Exception {
        start(EXPOSED);
        for (int i = 0; i < 150; i++) {
            assertThatThrownBy(() -> context.getBean(Shop.class).stock("hunter2"))
                    .hasMessageContaining("hunter2");
        }
        String body = send("GET", "/actuator/transientretry").body();
        assertThat(JsonPath.<List<String>>read(body, "policies.inventory.waits"))
                .containsExactly("1ms", "2ms", "4ms");
        assertThat(JsonPath.<Map<String, Object>>read(body, "policies.inventory.methods[0]"))
                .containsEntry("method", "Shop.stock")
                .containsEntry("overrides", Map.of("max-attempts", "2"))
                .containsEntry("calls", Map.of("exhausted", 150))
                .containsEntry("retries", 150)
                .containsKey("budgetRemaining");
        assertThat(JsonPath.<String>read(body, "policies.agent.settings.max-attempts"))
                .isEqualTo("unlimited");
        assertThat(JsonPath.<List<Map<String, Object>>>read(body, "recentGiveUps"))
                .hasSize(100)
                .allSatisfy(giveUp -> {
                    assertThat(giveUp).containsEntry("reason", "exhausted").containsEntry("attempts", 2);
                    assertThat(giveUp.get("lastFailure")).asString().endsWith("ServiceUnavailable (HTTP 503)");
                });
        assertThat(send("POST", "/actuator/transientretry").statusCode()).isEqualTo(405);
        String scrape = send("GET", "/actuator/prometheus").body();
        assertThat(scrape).contains("transient_retry_calls");
        assertThat(output).contains("gave up (exhausted)");
        assertThat(body + scrape + output).doesNotContain("hunter2");
    }

    @Test
    void withAccessGrantedAWriteReloadsOrIsRefusedForItsMistakes() throws Exception {
        start(EXPOSED, "management.endpoint.transientretry.access=unrestricted");
        live.put("transient-retry.policies.inventory.backoff.delay", "1s");
        assertThat(JsonPath.<List<String>>read(
                        send("POST", "/actuator/transientretry").body(), "policies.inventory.waits"))
                .containsExactly("1s", "2s", "4s");
        live.put("transient-retry.policies.inventory.backoff.delay", "soon");
        assertThat(send("POST", "/actuator/transientretry").statusCode()).isEqualTo(400);
    }

    @Test
    @Timeout(100)
    void gracefulShutdownLetsAWaitingRequestAnswer() {
        start("server.shutdown=graceful", "spring.lifecycle.timeout-per-shutdown-phase=5m");
        CompletableFuture<HttpResponse<String>> waiting =
                client.sendAsync(request("GET", "/patient"), HttpResponse.BodyHandlers.ofString());
        await().until(() -> context.getBean(SiteRegistry.class).all().stream()
                .anyMatch(each -> each.site().waiting() == 1));
        context.close();
        assertThat(waiting.join().body()).isEqualTo("busy");
    }
}
