package dev.transientretry.spring.durable.replay;

import static dev.transientretry.spring.durable.Apps.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.config.StoreProperties;
import dev.transientretry.spring.durable.ShutdownTest;
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.Database;
import dev.transientretry.spring.durable.store.Schema;
import dev.transientretry.spring.mistakes.Mistakes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class PollingTest {

    @Test
    void pollsDoNotPileUpCallsInMemoryWhileEveryThreadHangs() {
        Database database = new Database(new DriverManagerDataSource("jdbc:h2:mem:polling;DB_CLOSE_DELAY=-1"));
        StoreProperties settings =
                Settings.read(new StandardEnvironment()).global().store();
        CallTable table = new Schema(database, settings).prepare(null, new Mistakes());
        CallRecord call = new CallRecord(
                "it's",
                new CallRecord.Address("", "", "", List.of()),
                "[]",
                "",
                Map.of(),
                new CallRecord.Progress(1, 0, null, ""));
        IntStream.range(0, 10)
                .forEach(i -> database.run(connection -> {
                    table.insert(connection, new CallTable.Row("" + i, call, Instant.EPOCH, Instant.EPOCH, null));
                    return i;
                }));
        CountDownLatch released = new CountDownLatch(1);
        AtomicInteger polls = new AtomicInteger();
        ThreadPoolExecutor thread = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        Scheduler scheduler = Polling.on(
                        Scheduler.create(
                                database.connections(),
                                Tasks.oneTime(CallTable.TASK)
                                        .execute((instance, context) -> ShutdownTest.hang(released))),
                        thread,
                        table.dialect(),
                        () -> {
                            polls.incrementAndGet();
                            return Polling.ofPolicies(List.of("it's"));
                        })
                .tableName(settings.table())
                .schedulerName(new SchedulerName.Fixed("test"))
                .pollingInterval(ofMillis(1))
                .build();
        scheduler.start();
        try {
            eventually().until(() -> polls.get() > 50);

            assertThat(thread.getQueue()).hasSizeBetween(1, 12);
        } finally {
            released.countDown();
            scheduler.stop();
        }
    }
}
