package dev.transientretry.spring.durable;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import dev.transientretry.spring.aop.RetryAopAutoConfiguration;
import dev.transientretry.spring.durable.StoredCall.State;
import dev.transientretry.spring.durable.boot.DurableRetryAutoConfiguration;
import dev.transientretry.spring.metrics.RetryMetricsAutoConfiguration;
import dev.transientretry.spring.site.RetryConfigAutoConfiguration;
import dev.transientretry.spring.testing.MySqlServer;
import dev.transientretry.spring.testing.PostgresServer;
import dev.transientretry.spring.watch.RetryWatchAutoConfiguration;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.ApplicationContext;

/** Applications with one durable policy, {@code mail}, which makes two attempts in memory. */
public final class Apps {

    public static Class<?>[] retry() {
        return new Class<?>[] {
            RetryConfigAutoConfiguration.class,
            RetryAopAutoConfiguration.class,
            RetryMetricsAutoConfiguration.class,
            RetryWatchAutoConfiguration.class,
            DurableRetryAutoConfiguration.class
        };
    }

    static final Class<?>[] JDBC = {
        DataSourceAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        JdbcTemplateAutoConfiguration.class,
        TransactionAutoConfiguration.class
    };

    static final String[] POLICIES = {
        "transient-retry.policies.mail.max-attempts=2",
        "transient-retry.policies.mail.backoff.delay=0",
        "transient-retry.policies.mail.idempotent=true",
        "transient-retry.policies.mail.durable.enabled=true",
        "transient-retry.policies.mail.durable.schedule=soon",
        "transient-retry.policies.soon.max-attempts=unlimited",
        "transient-retry.policies.soon.backoff.type=constant",
        "transient-retry.policies.soon.backoff.delay=20ms",
        "transient-retry.policies.later.max-attempts=unlimited",
        "transient-retry.policies.later.backoff.type=constant",
        "transient-retry.policies.later.backoff.delay=1h",
        "transient-retry.store.poll-interval=20ms"
    };

    /** Keeps stored calls in the table until the test asks for them. */
    static final String PARKED = "transient-retry.policies.mail.durable.schedule=later";

    private Apps() {}

    static ApplicationContextRunner withoutDatabase() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(retry()))
                .withPropertyValues(POLICIES)
                .withBean(SimpleMeterRegistry.class);
    }

    static ApplicationContextRunner onH2(Path folder) {
        return on("spring.datasource.url=" + h2Url(folder));
    }

    static ApplicationContextRunner onPostgres() {
        return on(PostgresServer.shared().newDataSourceProperties());
    }

    /** On a new database of the kind h2, postgres, mariadb or mysql. */
    static ApplicationContextRunner onA(String kind, Path folder) {
        return kind.equals("h2") ? onH2(folder) : on(propertiesOf(kind));
    }

    static String[] propertiesOf(String kind) {
        return (kind.equals("postgres") ? PostgresServer.shared() : MySqlServer.shared(MySqlServer.Flavour.of(kind)))
                .newDataSourceProperties();
    }

    static ApplicationContextRunner on(String... dataSource) {
        return withoutDatabase()
                .withConfiguration(AutoConfigurations.of(JDBC))
                .withPropertyValues("spring.datasource.hikari.minimum-idle=1")
                .withPropertyValues(dataSource);
    }

    static String h2Url(Path folder) {
        return "jdbc:h2:file:" + folder.resolve("db");
    }

    public static ConditionFactory eventually() {
        return await().pollInterval(ofMillis(10)).atMost(ofSeconds(30));
    }

    static List<StoredCall> calls(ApplicationContext context, State state) {
        return context.getBean(StoredCalls.class)
                .list(state, null, null, StoredCalls.MOST_PER_PAGE)
                .calls();
    }

    /** Replays all stored calls of {@code mail}, and waits until each has succeeded or is a dead letter. */
    static void drain(ApplicationContext context) {
        context.getBean(StoredCalls.class).replayAll(State.STORED, "mail");
        eventually().until(() -> calls(context, State.STORED).isEmpty());
    }

    static double gauge(ApplicationContext context, String name) {
        return context.getBean(MeterRegistry.class)
                .get("transient.retry." + name)
                .tag("policy", "mail")
                .gauge()
                .value();
    }
}
