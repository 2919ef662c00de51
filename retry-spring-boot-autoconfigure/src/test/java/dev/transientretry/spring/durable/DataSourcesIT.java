package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.durable.store.Database;
import dev.transientretry.spring.durable.store.Schema;
import dev.transientretry.spring.testing.DatabaseServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** What the store does to an application's database, and where it puts its rows. */
class DataSourcesIT {

    private static final ThreadLocal<String> TENANT = new InheritableThreadLocal<>();

    private final Remote remote = new Remote();
    private final List<HikariDataSource> pools = new ArrayList<>();

    @AfterEach
    void clear() {
        TENANT.remove();
        pools.forEach(HikariDataSource::close);
    }

    private DataSource newDatabase(boolean pooled) {
        DataSource plain = DatabaseServer.connect(Apps.propertiesOf("postgres")).getDataSource();
        if (!pooled) {
            return plain;
        }
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(plain);
        pool.setMinimumIdle(1);
        pools.add(pool);
        return pool;
    }

    private static DataSource routing(Map<Object, Object> targets) {
        AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return Objects.requireNonNullElse(TENANT.get(), "home");
            }
        };
        routing.setTargetDataSources(targets);
        routing.afterPropertiesSet();
        return routing;
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void aTenantsCallGoesToTheOneTableThatIsReplayed(boolean pooled, boolean lazy) {
        DataSource tenants = newDatabase(pooled);
        new ResourceDatabasePopulator(new ClassPathResource(Schema.SCRIPTS + "schema.sql")).execute(tenants);
        DataSource routing = routing(Map.of("home", newDatabase(pooled), "tenant", tenants));

        Apps.on(PARKED)
                .withBean(DataSource.class, () -> lazy ? new LazyConnectionDataSourceProxy(routing) : routing)
                .withBean(Mailer.class, remote)
                .run(context -> {
                    Mailer mailer = context.getBean(Mailer.class);
                    TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
                    transaction.executeWithoutResult(status -> {
                        mailer.send("rolled back at home");
                        status.setRollbackOnly();
                    });
                    TENANT.set("tenant");
                    mailer.send("alone");
                    transaction.executeWithoutResult(status -> mailer.send("in a transaction"));
                    // A replay that chooses a tenant, and leaves it on its thread.
                    remote.behave(what -> TENANT.set("tenant"));

                    assertThat(calls(context, STORED)).hasSize(2);
                    drain(context);
                });

        assertThat(remote.received).containsExactlyInAnyOrder("alone", "in a transaction");
        assertThat(new JdbcTemplate(tenants)
                        .queryForObject("select count(*) from transient_retry_calls", Integer.class))
                .isZero();
    }

    @Test
    void aRoutingDataSourceWithNoDefaultStopsStartUp() {
        Apps.on()
                .withBean(DataSource.class, () -> routing(Map.of("tenant", newDatabase(false))))
                .withBean(Mailer.class, remote)
                .run(context ->
                        assertThat(context).getFailure().hasMessageContaining("routes by tenant and has no default"));
    }

    @ParameterizedTest
    @CsvSource({
        "com.zaxxer.hikari.HikariDataSource, hikari.maximum-pool-size, hikari.data-source-properties.ApplicationName=shop",
        "org.apache.tomcat.jdbc.pool.DataSource, tomcat.max-active, tomcat.connection-properties=ApplicationName=shop",
        "org.apache.commons.dbcp2.BasicDataSource, dbcp2.max-total, dbcp2.connection-properties=ApplicationName=shop"
    })
    @Timeout(20)
    void eachPoolIsCopiedWithItsDriversPropertiesSoThatACallerMayHoldAllOfIt(
            String pool, String size, String property) {
        Apps.on(Apps.propertiesOf("postgres"))
                .withPropertyValues(
                        PARKED,
                        "spring.datasource.type=" + pool,
                        "spring.datasource." + size + "=1",
                        "spring.datasource." + property)
                .withBean(Mailer.class, remote)
                .run(context -> {
                    try (Connection unused = context.getBean(DataSource.class).getConnection()) {
                        context.getBean(Mailer.class).send("hello");
                        assertThat(calls(context, STORED)).hasSize(1);
                    }
                    assertThat(new JdbcTemplate(context.getBean(Database.class).connections())
                                    .queryForObject("show application_name", String.class))
                            .isEqualTo("shop");
                    remote.recover();
                    drain(context);
                });
    }

    @Test
    void theStoresOwnConnectionsFollowARotatedPassword() {
        String[] database = Apps.propertiesOf("postgres");
        JdbcTemplate admin = DatabaseServer.connect(database);
        admin.execute("create user rotated superuser password 'first'");

        Apps.on(database)
                .withPropertyValues(PARKED, "spring.datasource.username=rotated", "spring.datasource.password=first")
                .withBean(Mailer.class, remote)
                .run(context -> {
                    admin.execute("alter user rotated password 'second'");
                    context.getBean(HikariDataSource.class)
                            .getHikariConfigMXBean()
                            .setPassword("second");
                    ((HikariDataSource) context.getBean(Database.class).connections())
                            .getHikariPoolMXBean()
                            .softEvictConnections();

                    context.getBean(Mailer.class).send("hello");
                    assertThat(calls(context, STORED)).hasSize(1);
                });
    }

    @Test
    void interruptsOfWritersLeaveAFileOfH2Open(@TempDir Path folder) {
        Apps.onH2(folder)
                .withPropertyValues(PARKED)
                .withBean(Mailer.class, remote)
                .run(context -> {
                    JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
                    jdbc.execute("create table entry (id int)");
                    Retrier cut = Retrier.of(RetryPolicy.builder()
                            .maxAttempts(1)
                            .attemptTimeout(ofMillis(20))
                            .build());

                    for (int i = 0; i < 20; i++) {
                        Runnable write = i % 2 == 0
                                ? () -> jdbc.update("insert into entry values (1)")
                                : () -> context.getBean(Mailer.class).send("hello");
                        Throwable unused = catchThrowable(() -> cut.run(() -> {
                            while (!Thread.currentThread().isInterrupted()) {
                                write.run();
                            }
                            write.run();
                        }));
                    }

                    assertThat(jdbc.queryForObject("select count(*) from entry", Integer.class))
                            .isPositive();
                    assertThat(calls(context, STORED)).isNotEmpty();
                });
    }
}
