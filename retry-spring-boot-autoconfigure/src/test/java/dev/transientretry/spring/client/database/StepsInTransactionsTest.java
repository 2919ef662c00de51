package dev.transientretry.spring.client.database;

import static dev.transientretry.spring.testing.WatcherContract.watched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Steps;
import dev.transientretry.spring.Apps;
import dev.transientretry.test.VirtualTime;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class StepsInTransactionsTest {

    private final DataSource source =
            watched(new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1"));
    private final JdbcTemplate jdbc = new JdbcTemplate(source);
    private final TransactionTemplate transaction =
            new TransactionTemplate(watched(new JdbcTransactionManager(source)));
    private final Retrier retrier =
            Retrier.of(RetryPolicy.builder().clock(new VirtualTime()).build());

    @BeforeEach
    void createTable() {
        jdbc.execute("create table entry (what varchar(10))");
    }

    private int insert(String what) {
        return jdbc.update("insert into entry values (?)", what);
    }

    private List<String> entries() {
        return jdbc.queryForList("select what from entry order by what", String.class);
    }

    @Test
    void anAuditCommitDoesNotStopTheRetryAndTheChargeBesideItIsMadeOnce() {
        retrier.run(() -> {
            Steps.repeatable(() -> transaction.execute(status -> insert("audit")));
            Steps.once("charge", () -> insert("charge"));
            Apps.succeedOn(2);
        });
        assertThat(entries()).containsExactly("audit", "audit", "charge");
    }

    @Test
    void aStepThatWasRolledBackRunsAgain() {
        retrier.run(() -> transaction.executeWithoutResult(status -> {
            Steps.once("order", () -> insert("order"));
            Apps.succeedOn(2);
        }));
        assertThat(entries()).containsExactly("order");
    }

    @Test
    void aStepThatWasRolledBackButDidMoreStopsTheRetry() {
        AtomicInteger mails = new AtomicInteger();
        assertThatThrownBy(() -> retrier.run(() -> transaction.executeWithoutResult(status -> {
                    Steps.once("order", () -> {
                        RetryContext.current().recordEffect("mail " + mails.incrementAndGet());
                        insert("order");
                    });
                    Apps.succeedOn(2);
                })))
                .isInstanceOf(UncheckedIOException.class);
        assertThat(mails).hasValue(1);
        assertThat(entries()).isEmpty();
    }
}
