package dev.transientretry.storefront;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.transientretry.storefront.shop.Agent;
import dev.transientretry.storefront.upstream.Upstream;
import dev.transientretry.storefront.upstream.Weather;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The shipped dashboard and rules, against a real Prometheus that scrapes the running shop. */
@RunningShop
class MonitoringIT {

    private static final Path SHIPPED = Path.of("../../docs/monitoring").toAbsolutePath();
    private static final JsonNode DASHBOARD = JsonMapper.shared().readTree(SHIPPED.resolve("dashboard.json"));

    private static final String WHILE_DOWN = "Open breakers";

    @TempDir
    Path folder;

    @LocalServerPort
    int port;

    @Autowired
    Upstream upstream;

    @Autowired
    Agent agent;

    private RestClient api;

    @Test
    void eachAlertFiresAndStaysQuietAsItsRuleTestsSay() throws IOException {
        try (Program promtool = Program.start(
                folder, Program.installed("promtool"), "test", "rules", SHIPPED.resolve("alerts.test.yml"))) {
            promtool.assertSucceeds();
        }
    }

    @Test
    void faultsGiveDataToEveryPanelAndRaiseEveryAlert() throws IOException {
        try (Program prometheus = startPrometheus()) {
            api = RestClient.create("http://"
                    + prometheus.awaitOutput("(?s)Listening on\" address=(127\\.0\\.0\\.1:[1-9]\\d*).*Server is ready")
                    + "/api/v1");
            patiently()
                    .untilAsserted(() -> assertThat(query("transient_retry:dead_letters:max"))
                            .isNotEmpty());
            assertThat(query("ALERTS{alertname=~'RetryNewDeadLetters|RetryBudgetEmpty'}"))
                    .isEmpty();

            upstream.weather(Weather.OUTAGE);
            // The upstream will refuse an alarm with no text when it is replayed.
            agent.raise(new Agent.Alarm(Instant.now(), ""));
            patiently()
                    .untilAsserted(() -> assertThat(query("ALERTS{alertname='RetryBudgetEmpty'}"))
                            .isNotEmpty());
            patiently()
                    .untilAsserted(() -> assertThat(query("increase(transient_retry_dropped_total[1m]) > 0"))
                            .isNotEmpty());
            patiently()
                    .untilAsserted(() -> assertThat(query("ALERTS{alertname='RetryBreakerOpen'}"))
                            .isNotEmpty());
            assertPanelsHaveData(WHILE_DOWN::equals);

            upstream.weather(new Weather(false, 0, 20, 20));

            // The backlog's alert stays pending, since it waits a quarter of an hour.
            patiently()
                    .untilAsserted(() -> assertThat(query("ALERTS"))
                            .extracting(alert -> alert.at("/metric/alertname").asString())
                            .contains(
                                    "RetryGivingUp",
                                    "RetryBudgetEmpty",
                                    "RetryUnsafeGiveUp",
                                    "RetryBacklogGrowing",
                                    "RetryNewDeadLetters"));
            assertPanelsHaveData(title -> !WHILE_DOWN.equals(title));
            assertEveryVariableHasValues();
        }
    }

    private void assertPanelsHaveData(Predicate<String> titles) {
        List<JsonNode> panels = DASHBOARD
                .path("panels")
                .valueStream()
                .filter(panel -> titles.test(panel.path("title").asString()))
                .toList();
        assertThat(panels).isNotEmpty();
        for (JsonNode panel : panels) {
            assertThat(panel.path("targets")).isNotEmpty();
            for (JsonNode target : panel.path("targets")) {
                String expression = interpolate(target.path("expr").asString());
                patiently()
                        .untilAsserted(() -> assertThat(query(expression))
                                .as(panel.path("title").asString())
                                .extracting(series ->
                                        Double.parseDouble(series.at("/value/1").asString()))
                                .allMatch(Double::isFinite)
                                .anyMatch(value -> value > 0));
            }
        }
    }

    private void assertEveryVariableHasValues() {
        Pattern labelValues = Pattern.compile("label_values\\((.*), (\\w+)\\)");
        List<String> values = DASHBOARD
                .at("/templating/list")
                .valueStream()
                .map(variable -> labelValues.matcher(variable.path("query").asString()))
                .filter(Matcher::matches)
                .flatMap(call -> get("/label/{name}/values?match[]={series}", call.group(2), interpolate(call.group(1)))
                        .valueStream())
                .map(JsonNode::asString)
                .toList();
        assertThat(values).contains("storefront", "inventory", "Inventory.stock");
    }

    /** Does Grafana's part, for one application and all its policies and methods. */
    private static String interpolate(String expression) {
        return expression
                .replace("$application", "storefront")
                .replaceAll("\\$(policy|method)", ".*")
                .replace("$__rate_interval", "1m")
                .replace("$__range", "1h");
    }

    private Program startPrometheus() throws IOException {
        Path config =
                Files.writeString(folder.resolve("prometheus.yml"), """
                global: { scrape_interval: 1s, evaluation_interval: 1s }
                rule_files: ['%s']
                scrape_configs:
                  - job_name: storefront
                    metrics_path: /actuator/prometheus
                    static_configs: [{ targets: ['127.0.0.1:%d'] }]
                """.formatted(SHIPPED.resolve("alerts.yml"), port));
        return Program.start(
                folder,
                Program.installed("prometheus"),
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=127.0.0.1:0");
    }

    private JsonNode query(String expression) {
        return get("/query?query={expression}", expression).path("result");
    }

    private JsonNode get(String uri, Object... variables) {
        return api.get()
                .uri(uri, variables)
                .retrieve()
                .requiredBody(JsonNode.class)
                .path("data");
    }

    private static ConditionFactory patiently() {
        return await().atMost(Program.PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(300));
    }
}
