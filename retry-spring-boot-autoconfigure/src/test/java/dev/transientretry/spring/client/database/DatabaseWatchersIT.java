package dev.transientretry.spring.client.database;

import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.PostgresServer;
import dev.transientretry.spring.testing.WatcherContract;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.tools.Server;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** The watchers' contract on PostgreSQL, behind a proxy that loses replies. */
@ParameterizedClass
@ValueSource(strings = {"JDBC", "JDBC transaction", "R2DBC", "R2DBC transaction", "transaction manager"})
class DatabaseWatchersIT extends WatcherContract {

    private static final String INSERT = "insert into entry values (1) returning id";

    @org.junit.jupiter.params.Parameter
    String watcher;

    private final PostgresServer server = PostgresServer.shared();
    private final String database = server.newDatabase();
    private final CuttingProxy proxy = closeAfterwards(new CuttingProxy(server.port()));
    private final JdbcTemplate outsider = new JdbcTemplate(dataSource(server.port()));

    DatabaseWatchersIT() throws IOException {
        // The server refuses a write as it commits it, for as long as the table "busy" has a row.
        outsider.execute("""
                create table entry (id int);
                create table busy (id int);
                create function refuse() returns trigger language plpgsql as $$ begin
                  if exists (select from busy) then raise serialization_failure; end if; return null;
                end $$;
                create constraint trigger refuse after insert on entry initially deferred for each row execute function refuse()""");
    }

    @Override
    protected void write(Server behaviour, Runnable afterAnswer) throws Exception {
        outsider.execute(behaviour == Server.REFUSES ? "insert into busy values (1)" : "delete from busy");
        Runnable arm = behaviour == Server.HANGS_UP
                ? proxy::loseNextReply
                : behaviour == Server.STAYS_SILENT ? proxy::withholdReplies : () -> {};
        if (watcher.startsWith("R2DBC")) {
            withR2dbc(arm, afterAnswer);
        } else if (watcher.equals("transaction manager")) {
            withUnknownManager(arm, afterAnswer);
        } else {
            withJdbc(arm, afterAnswer);
        }
    }

    @Override
    protected int effects() {
        return outsider.queryForObject("select count(*) from entry", Integer.class);
    }

    private void withJdbc(Runnable arm, Runnable afterAnswer) throws SQLException {
        try (Connection connection = watched(dataSource(proxy.port())).getConnection();
                Statement statement = connection.createStatement()) {
            if (watcher.endsWith("transaction")) {
                connection.setAutoCommit(false);
                statement.execute(INSERT);
                arm.run();
                connection.commit();
            } else {
                arm.run();
                statement.execute(INSERT);
            }
            afterAnswer.run();
        }
    }

    private void withR2dbc(Runnable arm, Runnable afterAnswer) {
        ConnectionFactory connections = ConnectionFactories.get("r2dbc:postgresql://" + PostgresServer.USER + ":"
                + PostgresServer.PASSWORD + "@127.0.0.1:" + proxy.port() + "/" + database);
        DatabaseClient client = watched(DatabaseClient.create(connections));
        Mono<?> write = watcher.endsWith("transaction")
                ? TransactionalOperator.create(watched(new R2dbcTransactionManager(connections)))
                        .transactional(client.sql(INSERT).then().doOnSuccess(none -> arm.run()))
                : client.sql(INSERT)
                        .filter(statement -> {
                            arm.run();
                            return statement;
                        })
                        .then();
        write.doOnSuccess(none -> afterAnswer.run()).block();
    }

    /** A manager of some store that nothing else watches. It rolls back without complaint after a commit that failed. */
    @SuppressWarnings("serial")
    private void withUnknownManager(Runnable arm, Runnable afterAnswer) {
        AbstractPlatformTransactionManager manager = new AbstractPlatformTransactionManager() {
            @Override
            protected Object doGetTransaction() {
                return this;
            }

            @Override
            protected void doBegin(Object transaction, TransactionDefinition definition) {}

            @Override
            protected void doCommit(DefaultTransactionStatus status) {
                try (Connection connection = dataSource(proxy.port()).getConnection()) {
                    arm.run();
                    connection.createStatement().execute(INSERT);
                } catch (SQLException failure) {
                    throw failure.getSQLState().equals("40001")
                            ? new TransactionSystemException("refused", failure)
                            : new UncheckedIOException(new SocketTimeoutException("Read timed out"));
                }
                afterAnswer.run();
            }

            @Override
            protected void doRollback(DefaultTransactionStatus status) {}
        };
        new TransactionTemplate(watched(manager)).executeWithoutResult(status -> {});
    }

    private DataSource dataSource(int port) {
        return new DriverManagerDataSource(
                "jdbc:postgresql://127.0.0.1:" + port + "/" + database, PostgresServer.USER, PostgresServer.PASSWORD);
    }

    @Override
    protected Stream<Object> mocksAndSpies() {
        return Stream.of(JpaTransactionManager.class, DataSource.class, JdbcTemplate.class, DatabaseClient.class)
                .map(Mockito::mock);
    }
}
