package dev.transientretry.spring.durable;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.transientretry.spring.testing.DatabaseServer;
import dev.transientretry.spring.testing.MySqlServer;
import dev.transientretry.spring.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Nodes in separate JVMs, killed while they work. */
class CrashIT {

    private static final String TAKEOVER = "transient-retry.store.takeover-time=6s";

    private static final String NO_BREAKER = "transient-retry.policies.mail.breaker.enabled=false";

    private final List<Node> nodes = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void killAll() {
        nodes.forEach(Node::kill);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mariadb", "mysql"})
    @Timeout(240)
    void threeNodesRepeatNothingWithoutACrashAndLoseNothingToKillsAndADatabaseRestart(String kind) throws Exception {
        Files.createFile(folder.resolve("open"));
        try (DatabaseServer server =
                kind.equals("postgres") ? PostgresServer.create() : new MySqlServer(MySqlServer.Flavour.of(kind))) {
            String[] database = server.newDataSourceProperties();
            JdbcTemplate jdbc = DatabaseServer.connect(database);
            // Each call fails in memory and succeeds in a replay, which a breaker would take for an outage that comes
            // and goes.
            String[] properties = Stream.concat(Stream.of(database), Stream.of(TAKEOVER, NO_BREAKER))
                    .toArray(String[]::new);
            Node a = start("a", properties);
            Node b = start("b", properties);
            Node c = start("c", properties);

            a.call(0, 1000);
            b.call(1000, 2000);
            c.call(2000, 3000);
            patiently().until(() -> noted("acknowledged").size() == 3000 && rows(jdbc) == 0);
            assertThat(noted("delivered")).hasSize(3000);
            assertNoneLost();

            // More than they will live to make.
            a.call(100_000, 200_000);
            b.call(200_000, 300_000);
            c.call(30_000, 35_000);
            awaitWork(a, 2000);
            a.kill();
            Node d = start("d", properties);
            awaitWork(b, 3000);
            server.stopImmediately();
            server.start();
            awaitWork(b, b.count("acknowledged") + 500);
            b.kill();
            d.call(40_000, 42_500);
            patiently()
                    .until(() -> c.count("acknowledged") == 6000 && d.count("acknowledged") == 2500 && rows(jdbc) == 0);

            assertThat(noted("acknowledged")).hasSizeGreaterThan(3000 + 10_000);
            assertNoneLost();
        }
    }

    @Test
    void oneNodeOnH2LosesNothingToAKillOrAShutdown() throws Exception {
        // The URL is as plain as a user would write it.
        String database = "spring.datasource.url=jdbc:h2:file:" + folder.resolve("db");
        Node first = start("first", database, TAKEOVER, "transient-retry.policies.soon.backoff.delay=1s");
        first.call(0, 10_000);
        patiently().until(() -> first.count("acknowledged") >= 300);
        first.kill();

        Node second = start("second", database, TAKEOVER, "transient-retry.policies.mail.backoff.delay=1h");
        second.call(10_000, 10_004);
        patiently().until(() -> second.count("begun") == 4);
        second.stop();

        Files.createFile(folder.resolve("open"));
        Node third = start("third", database, TAKEOVER, NO_BREAKER);
        third.call(20_000, 30_000);
        awaitWork(third, 300);
        third.kill();

        start("last", database, TAKEOVER);
        Set<Integer> owed = new HashSet<>(noted("acknowledged"));
        owed.addAll(List.of(10_000, 10_001, 10_002, 10_003));
        patiently().until(() -> new HashSet<>(noted("delivered")).containsAll(owed));
        assertNoneLost();
    }

    private Node start(String name, String... properties) throws IOException {
        Node node = new Node(folder, name, properties);
        nodes.add(node);
        return node;
    }

    /** Returns at a moment when the node is both storing and replaying. */
    private static void awaitWork(Node node, long acknowledged) throws IOException {
        patiently().until(() -> node.count("acknowledged") >= acknowledged);
        long delivered = node.count("delivered");
        patiently().until(() -> node.count("delivered") > delivered);
    }

    private void assertNoneLost() throws IOException {
        List<Integer> acknowledged = noted("acknowledged");
        List<Integer> delivered = noted("delivered");
        Set<Integer> distinct = new HashSet<>(delivered);
        assertThat(acknowledged)
                .filteredOn(number -> !distinct.contains(number))
                .isEmpty();
        System.out.printf(
                "%d calls acknowledged, none lost, %d duplicates%n",
                acknowledged.size(), delivered.size() - distinct.size());
    }

    private List<Integer> noted(String kind) throws IOException {
        return Node.noted(folder, kind);
    }

    private static long rows(JdbcTemplate jdbc) {
        return jdbc.queryForObject("select count(*) from transient_retry_calls", Long.class);
    }

    private static ConditionFactory patiently() {
        return await().pollInterval(ofMillis(50)).atMost(ofMinutes(2));
    }
}
