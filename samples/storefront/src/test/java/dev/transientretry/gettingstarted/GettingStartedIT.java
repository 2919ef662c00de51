package dev.transientretry.gettingstarted;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.storefront.upstream.Mishap;
import dev.transientretry.storefront.upstream.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpMethod;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Follows docs/getting-started.md, with the page's own configuration, and compares what it shows. */
class GettingStartedIT {

    @EnableAutoConfiguration
    @Import(Shop.class)
    static class Application {}

    @TempDir
    Path folder;

    @Test
    void aReadIsRetriedAndShowsInActuator() throws IOException {
        try (AnnotationConfigApplicationContext supplier = new AnnotationConfigApplicationContext(Upstream.class);
                ConfigurableApplicationContext shop = start(supplier.getBean(Upstream.class))) {
            supplier.getBean(Upstream.class).close();

            assertThat(status(shop, HttpMethod.GET, "/stock")).isEqualTo(500);

            assertThat(report(shop).at("/policies/supplier/methods"))
                    .anySatisfy(method -> assertThat(method.properties())
                            .containsAll(
                                    JsonMapper.shared().readTree(block("json")).properties()));
        }
    }

    @Test
    void aPaymentWhoseReplyIsLostIsRetriedOnlyWithAKeyAndChargedOnce() throws IOException {
        try (AnnotationConfigApplicationContext supplier = new AnnotationConfigApplicationContext(Upstream.class);
                ConfigurableApplicationContext shop = start(supplier.getBean(Upstream.class))) {
            Upstream upstream = supplier.getBean(Upstream.class);

            upstream.script("/charges", Mishap.LOST_REPLY);
            assertThat(status(shop, HttpMethod.POST, "/pay")).isEqualTo(500);
            assertThat(report(shop).at("/recentGiveUps/0/reason").asString()).isEqualTo("unsafe");
            assertThat(upstream.ledger("/charges").total()).isEqualTo(1);

            upstream.script("/charges", Mishap.LOST_REPLY);
            assertThat(status(shop, HttpMethod.POST, "/pay-with-key")).isEqualTo(200);
            assertThat(upstream.ledger("/charges").total()).isEqualTo(2);
        }
    }

    private ConfigurableApplicationContext start(Upstream supplier) throws IOException {
        return SpringApplication.run(
                Application.class,
                "--spring.config.location="
                        + Files.writeString(folder.resolve("application.yml"), block("yaml"))
                                .toUri(),
                "--supplier.url=" + supplier.url(),
                "--server.port=0",
                "--server.address=127.0.0.1");
    }

    private static String block(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\\R(.*?)```")
                .matcher(Files.readString(Path.of("../../docs/getting-started.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private static int status(ConfigurableApplicationContext shop, HttpMethod method, String path) {
        return client(shop)
                .method(method)
                .uri(path)
                .exchangeForRequiredValue(
                        (request, response) -> response.getStatusCode().value());
    }

    private static JsonNode report(ConfigurableApplicationContext shop) {
        return client(shop).get().uri("/actuator/transientretry").retrieve().requiredBody(JsonNode.class);
    }

    private static RestClient client(ConfigurableApplicationContext shop) {
        return RestClient.create("http://127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port"));
    }
}
