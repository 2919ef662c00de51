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
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.json.JsonMapper;

class StoredFormatIT {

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
        onPostgres().withBean("mailer", Mailer.class, remote).run(context -> {
            Map<String, String> stale = Map.of(
                    "renamed", fixture().replace("\"send\"", "\"post\""),
                    "retyped", fixture().replace("List<java.lang.String>", "List<java.lang.Long>"),
                    "moved", fixture().replace("durable.Mailer", "Mailer"),
                    "no-bean", fixture().replace("\"mailer\"", "\"postman\""),
                    "not-annotated",
                            fixture().replace("\"mailer\"", "\"dataSource\"").replace("\"send\"", "\"close\""),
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
        onPostgres().withBean("mailer", Mailer.class, remote).run(context -> {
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

    static void insert(ApplicationContext context, String id, String json) {
        context.getBean(JdbcTemplate.class)
                .update(
                        "insert into transient_retry_calls (task_name, task_instance, task_data, execution_time, picked, version, policy, stored_at, dead)"
                                + " values ('transient-retry', ?, ?, now() + interval '1' day, false, 1, 'mail', now(), false)",
                        id,
                        json.getBytes(UTF_8));
    }

    static String fixture() throws IOException {
        return new ClassPathResource("durable/call-v1.json").getContentAsString(UTF_8);
    }
}
