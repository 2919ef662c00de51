package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.onPostgres;
import static dev.transientretry.spring.durable.StoredCall.State.DEAD;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.internal.engine.Decision;
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.testing.DatabaseServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import tools.jackson.databind.json.JsonMapper;

class StoredFormatIT {

    private static final String SOON_UNCLAIMED = "transient-retry.store.unclaimed-time=100ms";

    private final Remote remote = new Remote();

    @Test
    void theFixtureOfVersionOneIsWhatIsWritten() throws IOException {
        byte[] written = CallRecord.read(fixture().getBytes(UTF_8)).write();

        assertThat(JsonMapper.shared().readTree(written))
                .isEqualTo(JsonMapper.shared().readTree(fixture()));
    }

    @Test
    void theFixtureOfVersionOneIsReplayed() {
        remote.recover();
        onPostgres().withBean("mailer", Mailer.class, remote).run(context -> {
            insert(context, "fixture", fixture());
            drain(context);
        });

        assertThat(remote.attempts)
                .containsExactly(new Remote.Seen(
                        List.of("Dear Ada", "Your order has shipped."), 7, "7c9e6679-7425-40de-944b-e07fc1f90ae7"));
    }

    @Test
    void aNameWithANulInItMatchesNothing() {
        onPostgres().withBean("mailer", Mailer.class, remote).run(context -> {
            StoredCalls calls = context.getBean(StoredCalls.class);
            assertThat(calls.list(DEAD, "\0", null, 1).calls()).isEmpty();
            assertThat(calls.deleteAll(DEAD, "\0")).isZero();
            assertThat(calls.find(DEAD, "\0")).isEmpty();
        });
    }

    @Test
    void aCallThatNoLongerResolvesIsADeadLetterWithItsPayloadIntact() {
        remote.recover();
        onPostgres()
                .withPropertyValues(SOON_UNCLAIMED)
                .withBean("mailer", Mailer.class, remote)
                .run(context -> {
                    Map<String, String> stale = Map.of(
                            "renamed", fixture().replace("\"send\"", "\"post\""),
                            "retyped", fixture().replace("List<java.lang.String>", "List<java.lang.Long>"),
                            "moved", fixture().replace("durable.Mailer", "Mailer"),
                            "no-bean", fixture().replace("\"mailer\"", "\"postman\""),
                            "not-annotated",
                                    fixture()
                                            .replace("\"mailer\"", "\"dataSource\"")
                                            .replace("\"send\"", "\"close\""),
                            "misfit", fixture().replace("[[", "[[{\"n\": 0.10000000000000000000010},"));
                    stale.forEach((id, json) -> insert(context, id, json));
                    drain(context);

                    assertThat(calls(context, DEAD)).hasSize(stale.size()).allSatisfy(letter -> {
                        assertThat(letter.reason()).isEqualTo("unresolved");
                        assertThat(letter.lastFailure()).doesNotContain("Ada");
                        assertThat(context.getBean(StoredCalls.class)
                                        .payload(letter.id())
                                        .orElseThrow())
                                .contains(CallRecord.read(stale.get(letter.id()).getBytes(UTF_8))
                                        .arguments());
                    });
                    assertThat(remote.attempts).isEmpty();
                });
    }

    @Test
    void aDamagedRecordOrOneOfALaterVersionIsKeptByteForByteAndBlocksNothing() {
        remote.recover();
        onPostgres()
                .withPropertyValues(SOON_UNCLAIMED)
                .withBean("mailer", Mailer.class, remote)
                .run(context -> {
                    List<String> unreadable = List.of(
                            fixture().replace("\"version\": 1", "\"version\": 2"),
                            fixture().replace("\"attempts\": 6", "\"attempts\": -1"),
                            fixture().replace("2026-12", "2026-13"),
                            fixture().substring(0, 220),
                            "",
                            "[]",
                            "\0\0\0{");
                    IntStream.range(0, unreadable.size()).forEach(i -> insert(context, "" + i, unreadable.get(i)));
                    insert(context, "good", fixture());
                    drain(context);

                    assertThat(remote.received).hasSize(1);
                    assertThat(calls(context, DEAD))
                            .hasSameSizeAs(unreadable)
                            .allSatisfy(letter -> assertThat(
                                            context.getBean(StoredCalls.class).payload(letter.id()))
                                    .contains(unreadable.get(Integer.parseInt(letter.id()))));
                });
    }

    @Test
    void aCallWhoseNodesKeepDyingBecomesADeadLetter() {
        remote.recover();
        onPostgres()
                .withBean("mailer", Mailer.class, remote)
                .withPropertyValues("transient-retry.store.takeover-time=1s")
                .run(context -> {
                    for (int lost : List.of(Decision.MOST_SETBACKS - 2, Decision.MOST_SETBACKS - 1)) {
                        insert(context, "lost-" + lost, fixture());
                        context.getBean(JdbcTemplate.class)
                                .update(
                                        "update transient_retry_calls set picked = true, last_heartbeat = now(), consecutive_failures = ? where task_instance = ?",
                                        lost,
                                        "lost-" + lost);
                    }
                    eventually().until(() -> calls(context, STORED).isEmpty());

                    assertThat(remote.received).hasSize(1);
                    assertThat(calls(context, DEAD))
                            .extracting(StoredCall::reason)
                            .containsExactly("crashed");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "postgres"})
    void aTableOfVersionOneIsUpgradedWithItsCallsAndDeadLetters(String kind, @TempDir Path folder) throws IOException {
        String[] database = kind.equals("h2")
                ? new String[] {
                    "spring.datasource.url=" + Apps.h2Url(folder),
                    "spring.datasource.username=sa",
                    "spring.datasource.password="
                }
                : Apps.propertiesOf(kind);
        JdbcTemplate jdbc = DatabaseServer.connect(database);
        new ResourceDatabasePopulator(new ClassPathResource("durable/schema-v1.sql")).execute(jdbc.getDataSource());
        insert(jdbc, "waiting", fixture());
        insert(jdbc, "dead", fixture());
        jdbc.update(
                "update transient_retry_calls set dead = true, dead_reason = 'permanent' where task_instance = 'dead'");
        ApplicationContextRunner app = Apps.on(database)
                .withPropertyValues("spring.application.name=shop")
                .withBean("mailer", Mailer.class, remote);
        remote.recover();

        app.withPropertyValues("transient-retry.store.create-tables=false")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("is of version 1", "upgrade-1-to-2.sql"));
        app.run(context -> {
            // As a node of the former release writes, during a rolling deployment.
            insert(jdbc, "late", fixture());
            StoredCalls calls = context.getBean(StoredCalls.class);
            assertThat(calls.payload("dead")).contains(fixture());
            assertThat(calls.counts()).containsEntry("mail", new StoredCalls.Counts(2, 1));
            calls.replay(DEAD, "dead");
            drain(context);
        });

        assertThat(remote.attempts)
                .hasSize(3)
                .containsOnly(new Remote.Seen(
                        List.of("Dear Ada", "Your order has shipped."), 7, "7c9e6679-7425-40de-944b-e07fc1f90ae7"));
    }

    static void insert(ApplicationContext context, String id, String json) {
        insert(context.getBean(JdbcTemplate.class), id, json);
    }

    private static void insert(JdbcTemplate jdbc, String id, String json) {
        jdbc.update(
                "insert into transient_retry_calls (task_name, task_instance, task_data, execution_time, picked, version, policy, stored_at, dead)"
                        + " values ('transient-retry', ?, ?, now() + interval '1' day, false, 1, 'mail', now(), false)",
                id,
                json.getBytes(UTF_8));
    }

    static String fixture() throws IOException {
        return new ClassPathResource("durable/call-v1.json").getContentAsString(UTF_8);
    }
}
