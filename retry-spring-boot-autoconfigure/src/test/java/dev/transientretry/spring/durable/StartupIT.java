package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.h2Url;
import static dev.transientretry.spring.durable.Apps.on;
import static dev.transientretry.spring.durable.Apps.onH2;
import static dev.transientretry.spring.durable.Apps.onPostgres;
import static dev.transientretry.spring.durable.Apps.withoutDatabase;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.transientretry.Idempotent;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.config.StoreProperties;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.Database;
import dev.transientretry.spring.durable.store.Schema;
import dev.transientretry.spring.mistakes.Mistakes;
import dev.transientretry.spring.mistakes.RetryConfigurationException;
import dev.transientretry.spring.testing.PostgresServer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@ExtendWith(OutputCaptureExtension.class)
class StartupIT {

    private static final String NOT_DURABLE = "transient-retry.policies.mail.durable.enabled=false";

    private final Remote remote = new Remote();

    @TempDir
    Path folder;

    static class Unfit {

        @TransientRetry("mail")
        public String answer() {
            return "";
        }

        @TransientRetry("mail")
        public void loose(Map<String, Object> details) {}

        @TransientRetry(value = "mail", idempotent = Idempotent.FALSE)
        public void once() {}
    }

    @Test
    void everyMistakeIsReportedAtOnceWithItsRemedy() {
        assertRefused(
                withoutDatabase().withBean(Unfit.class),
                "Unfit.answer(): its policy mail is durable, but it is not void",
                "Unfit.loose(Map): a parameter cannot be stored: an element of Map is declared as Object",
                "Unfit.once(): its policy mail is durable but not declared idempotent",
                "set idempotent: true",
                "there is no DataSource",
                "spring.datasource.url");
    }

    @ParameterizedTest
    @ValueSource(strings = {"com.github.kagkarlsson", "tools.jackson", "org.springframework.jdbc"})
    void withoutALibraryOnlyADurablePolicyStopsStartUp(String library) {
        ApplicationContextRunner app = withoutDatabase()
                .withClassLoader(new FilteredClassLoader(library))
                .withBean(Mailer.class, remote);

        assertRefused(app, "com.github.kagkarlsson:db-scheduler");
        app.withPropertyValues(NOT_DURABLE).run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void badStoreKeysAreNamed() {
        assertRefused(
                onH2(folder)
                        .withBean(Mailer.class, remote)
                        .withPropertyValues(
                                "transient-retry.store.table=calls; drop table x",
                                "transient-retry.store.threads=0",
                                "transient-retry.store.poll-interval=none",
                                "transient-retry.store.takeover-time=5ms",
                                "transient-retry.store.max-payload=1GB",
                                "transient-retry.store.data-source=datasorce"),
                "not a plain table name",
                "store.threads",
                "store.poll-interval",
                "store.takeover-time",
                "store.max-payload",
                "Did you mean dataSource?");
    }

    @Test
    void aBeanOfARequestsScopeOrTwoPrototypesAreRefused() {
        assertRefused(
                onH2(folder)
                        .withBean(
                                "one",
                                Mailer.class,
                                () -> new Mailer(remote),
                                definition -> definition.setScope("request"))
                        .withBean(
                                "two",
                                Mailer.class,
                                () -> new Mailer(remote),
                                definition -> definition.setScope("prototype")),
                "has the scope request",
                "could not tell its beans apart: one, two");
    }

    @Test
    void aReloadThatWouldMakeAnUnfitMethodDurableIsRefused() {
        onH2(folder).withBean(Unfit.class).withPropertyValues(NOT_DURABLE).run(context -> {
            TestPropertyValues.of("transient-retry.policies.mail.durable.enabled=true")
                    .applyTo(context);

            assertThatThrownBy(context.getBean(Retriers.class)::reload).hasMessageContaining("not void");
        });
    }

    @Test
    void anApplicationWithNoDurablePolicyGetsNoThreadAndNoTable() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        onH2(folder)
                .withBean(Mailer.class, remote)
                .withPropertyValues(NOT_DURABLE)
                .run(context -> {
                    assertThat(Thread.getAllStackTraces().keySet())
                            .filteredOn(thread -> !before.contains(thread))
                            .noneMatch(thread -> thread.getName().matches("transient-retry.*|db-scheduler.*"));
                    assertThat(context.getBean(StoredCalls.class).counts()).isEmpty();
                    assertThat(folder).isEmptyDirectory();
                });
    }

    @Test
    void onlyAnInMemoryDatabaseIsWarnedOfAsNotDurable(CapturedOutput log) {
        onH2(folder)
                .withBean(Mailer.class, remote)
                .run(context -> assertThat(log).doesNotContain("WARN dev.transientretry.durable"));
        on().withBean(Mailer.class, remote)
                .run(context -> assertThat(log).contains("in-memory database, so they are not durable"));
    }

    @Test
    void withTableCreationOffAMissingTableIsAMistakeAndTheShippedScriptCuresIt() {
        ApplicationContextRunner app = onPostgres()
                .withBean(Mailer.class, remote)
                .withPropertyValues(PARKED, "transient-retry.store.create-tables=false");
        assertRefused(app, "the table transient_retry_calls is missing", Schema.SCRIPTS + "schema.sql");

        // The first call comes while beans are still being made.
        app.withBean(ShutdownTest.Bookends.class)
                .withConfiguration(AutoConfigurations.of(DataSourceInitializationAutoConfiguration.class))
                .withPropertyValues(
                        "spring.sql.init.mode=always",
                        "spring.sql.init.schema-locations=classpath:" + Schema.SCRIPTS + "schema.sql")
                .run(context -> assertThat(calls(context, STORED)).hasSize(1));
    }

    @Test
    void nodesThatStartTogetherAllGetTheTable() throws Exception {
        PostgresServer postgres = PostgresServer.shared();
        ExecutorService nodes = Executors.newFixedThreadPool(6);
        StoreProperties defaults =
                Settings.read(new StandardEnvironment()).global().store();
        for (int round = 0; round < 3; round++) {
            Database database = new Database(new DriverManagerDataSource(
                    postgres.jdbcUrl(postgres.newDatabase()), postgres.user(), postgres.password()));
            Mistakes mistakes = new Mistakes();
            Callable<CallTable> start = () -> new Schema(database, defaults).prepare(null, mistakes);
            for (Future<CallTable> table : nodes.invokeAll(Collections.nCopies(6, start))) {
                mistakes.throwIfAny();
                assertThat(table.get().counts()).isEmpty();
            }
        }
        nodes.shutdown();
    }

    @Test
    void theDefaultsAreThoseThatIdesShow() {
        assertThat(Settings.read(new StandardEnvironment()).global().store())
                .isEqualTo(new Binder(List.of()).bindOrCreate("store", StoreProperties.class));
    }

    @Test
    void oneOfSeveralDataSourcesAndATableInAnotherSchemaCanBeNamed() {
        PostgresServer postgres = PostgresServer.shared();
        DataSource calls = new DriverManagerDataSource(
                postgres.jdbcUrl(postgres.newDatabase()), postgres.user(), postgres.password());
        new JdbcTemplate(calls).execute("create schema outbox");
        ApplicationContextRunner app = withoutDatabase()
                .withBean("orders", DataSource.class, () -> new DriverManagerDataSource("jdbc:h2:mem:"))
                .withBean("calls", DataSource.class, () -> calls)
                .withBean(Mailer.class, remote);
        assertRefused(app, "several DataSources: orders, calls", "transient-retry.store.data-source");

        app.withPropertyValues(
                        PARKED, "transient-retry.store.data-source=calls", "transient-retry.store.table=outbox.mail")
                .run(context -> {
                    context.getBean(Mailer.class).send("hello");
                    assertThat(new JdbcTemplate(calls)
                                    .queryForObject("select count(*) from outbox.mail", Integer.class))
                            .isOne();
                    remote.recover();
                    drain(context);
                });
    }

    @Test
    void aDatabaseThatCannotBeOpenedIsAMistake() {
        assertRefused(
                withoutDatabase()
                        .withBean(Mailer.class, remote)
                        .withBean(
                                DataSource.class, () -> new DriverManagerDataSource(h2Url(folder) + ";IFEXISTS=TRUE")),
                "the database cannot be prepared");
    }

    @Test
    void itLivesBesideTheApplicationsOwnScheduler() {
        onPostgres().withBean(Mailer.class, remote).withPropertyValues(PARKED).run(context -> {
            context.getBean(Mailer.class).send("hello");
            context.getBean(JdbcTemplate.class)
                    .execute("create table scheduled_tasks as select * from transient_retry_calls where false");
            CountDownLatch ran = new CountDownLatch(1);
            OneTimeTask<Void> own = Tasks.oneTime("own").execute((instance, execution) -> ran.countDown());
            Scheduler scheduler = Scheduler.create(context.getBean(DataSource.class), own)
                    .schedulerName(new SchedulerName.Fixed("own"))
                    .deleteUnresolvedAfter(Duration.ZERO)
                    .build();
            scheduler.schedule(own.instance("1"), Instant.now());
            scheduler.start();
            eventually().until(() -> ran.getCount() == 0);
            scheduler.stop();

            assertThat(context).doesNotHaveBean(Scheduler.class);
            assertThat(calls(context, STORED)).hasSize(1);
        });
    }

    private static void assertRefused(ApplicationContextRunner app, String... parts) {
        app.run(context -> assertThat(context)
                .getFailure()
                .isInstanceOf(RetryConfigurationException.class)
                .hasMessageContainingAll(parts));
    }
}
