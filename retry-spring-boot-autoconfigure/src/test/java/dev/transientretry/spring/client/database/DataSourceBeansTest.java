package dev.transientretry.spring.client.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.testing.WatcherContract;
import dev.transientretry.spring.watch.Watchers;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.metrics.DataSourcePoolMetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** A watched data source is still the bean that the application declared. */
@ExtendWith(OutputCaptureExtension.class)
class DataSourceBeansTest {

    private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
    private final ApplicationContextRunner application = Apps.virtual()
            .withPropertyValues("spring.datasource.url=" + url)
            .withConfiguration(
                    AutoConfigurations.of(DataSourceAutoConfiguration.class, JdbcTemplateAutoConfiguration.class));

    /** Boot makes gauges only for a pool that has started. */
    static class EarlyUser {
        EarlyUser(JdbcTemplate jdbc) {
            jdbc.execute("select 1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"eager", "lazy"})
    void thePoolKeepsItsMeters(String fetch) {
        application
                .withPropertyValues("spring.datasource.connection-fetch=" + fetch)
                .withBean(SimpleMeterRegistry.class)
                .withBean(EarlyUser.class)
                .withConfiguration(AutoConfigurations.of(
                        MetricsAutoConfiguration.class, DataSourcePoolMetricsAutoConfiguration.class))
                .run(context -> {
                    try (Connection connection =
                            context.getBean(DataSource.class).getConnection()) {
                        connection.createStatement().execute("select 1");
                        for (String name : List.of("jdbc.connections.active", "hikaricp.connections.active")) {
                            assertThat(context.getBean(MeterRegistry.class)
                                            .get(name)
                                            .gauge()
                                            .value())
                                    .isOne();
                        }
                    }
                    assertWriteIsSeen(context, context.getBean(JdbcTemplate.class));
                });
    }

    @Test
    void thePoolIsInjectedByItsClassKnowsItsConnectionsAndLeavesResultSetsAlone() {
        application.run(context -> {
            HikariDataSource pool = context.getBean(HikariDataSource.class);
            Connection connection = pool.getConnection();

            assertThat(connection
                            .createStatement()
                            .executeQuery("select 1")
                            .getClass()
                            .getName())
                    .startsWith("com.zaxxer.");
            pool.evictConnection(connection);
            await().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
            assertThat(context.getBean(Watchers.class).watched()).containsEntry("jdbc", List.of("dataSource"));
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void routingAndLazyDataSourcesWatchAConnectionOnce(boolean targetIsABean) {
        application.run(context -> {
            DataSource target =
                    targetIsABean ? context.getBean(DataSource.class) : new DriverManagerDataSource(url, "sa", "");
            AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return "tenant";
                }
            };
            routing.setTargetDataSources(Map.of("tenant", target));
            DataSource lazy = WatcherContract.watched(
                    new LazyConnectionDataSourceProxy(WatcherContract.<DataSource>watched(routing)));

            try (Connection connection = lazy.getConnection()) {
                assertThatThrownBy(() -> connection.createStatement().execute("no such statement"))
                        .satisfies(failure -> assertThat(failure.getStackTrace())
                                .filteredOn(frame -> frame.getClassName().endsWith(".WatchedStatement")
                                        && frame.getMethodName().equals("watch"))
                                .hasSize(1));
            }
            assertWriteIsSeen(context, new JdbcTemplate(lazy));
        });
    }

    @Test
    void aStatementLeadsBackToTheWatchedConnectionAndItsBatchIsSeen() {
        application.run(context -> {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            jdbc.execute("create table entry (id int)");
            try (Connection connection = context.getBean(DataSource.class).getConnection();
                    Statement statement = connection.createStatement()) {
                assertThat(statement.getConnection()).isSameAs(connection).isEqualTo(connection);
                statement.addBatch("insert into entry values (1)");

                assertThatThrownBy(() -> context.getBean(Retriers.class)
                                .get("default")
                                .run(() -> {
                                    statement.executeBatch();
                                    statement.addBatch("insert into entry values (2)");
                                    throw Apps.refused();
                                }))
                        .isInstanceOf(UncheckedIOException.class);
            }
            assertThat(jdbc.queryForList("select id from entry", Integer.class)).containsExactly(1);
        });
    }

    @Test
    void oneThatIsDeclaredByAFinalClassIsLeftAsItIsWithAWarningAndItsTemplateIsWatched(CapturedOutput output) {
        org.h2.jdbcx.JdbcDataSource h2 = new org.h2.jdbcx.JdbcDataSource();
        h2.setURL(url);

        application.withBean("h2", org.h2.jdbcx.JdbcDataSource.class, () -> h2).run(context -> {
            assertThat(context.getBean("h2")).isSameAs(h2);
            assertThat(output).contains("The bean h2 cannot be watched", "Declare it by an interface");
            assertWriteIsSeen(context, context.getBean(JdbcTemplate.class));
        });
    }

    private static void assertWriteIsSeen(ApplicationContext context, JdbcTemplate jdbc) {
        jdbc.execute("create table entry (id int)");

        assertThatThrownBy(() -> context.getBean(Retriers.class).get("default").run(() -> {
                    jdbc.update("insert into entry values (1)");
                    throw Apps.refused();
                }))
                .isInstanceOf(UncheckedIOException.class);

        assertThat(jdbc.queryForList("select id from entry")).hasSize(1);
    }
}
