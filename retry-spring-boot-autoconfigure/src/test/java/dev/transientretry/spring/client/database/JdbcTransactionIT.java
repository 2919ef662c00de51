package dev.transientretry.spring.client.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Outcome;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.client.StandIn;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.transaction.SpringManagedTransactionFactory;
import org.postgresql.PGConnection;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Under the transaction manager that Boot makes for JDBC, and with no transaction at all. */
class JdbcTransactionIT extends TransactionContract {

    @Override
    List<Class<?>> sources() {
        return List.of(Jdbc.class);
    }

    Stream<Named<Runnable>> writes() {
        return Stream.of(
                Named.of("update", () -> insert(1)),
                Named.of(
                        "a query timeout",
                        () -> context.getBean(JdbcClient.class)
                                .sql("insert into entry values (1, 0)")
                                .withQueryTimeout(5)
                                .update()),
                Named.of(
                        "a statement creator",
                        () -> jdbc.query(
                                connection ->
                                        connection.prepareStatement("insert into entry values (1, 0) returning id"),
                                (row, n) -> n)),
                Named.of(
                        "jOOQ",
                        () -> DSL.using(jdbc.getDataSource(), SQLDialect.POSTGRES)
                                .execute("insert into entry values (1, 0)")),
                Named.of("MyBatis", () -> mapper().insert()),
                Named.of(
                        "a plain connection",
                        () -> plainly(
                                connection -> connection.createStatement().execute("insert into entry values (1, 0)"))),
                Named.of(
                        "a commit by hand",
                        () -> plainly(connection -> {
                            connection.setAutoCommit(false);
                            connection.createStatement().execute("insert into entry values (1, 0)");
                            connection.commit();
                            connection.rollback();
                        })),
                Named.of(
                        "a commit in SQL",
                        () -> plainly(connection -> {
                            connection.setAutoCommit(false);
                            connection.createStatement().execute("insert into entry values (1, 0)");
                            connection.createStatement().execute("commit");
                            connection.rollback();
                        })),
                Named.of(
                        "COPY",
                        () -> plainly(connection -> connection
                                .unwrap(PGConnection.class)
                                .getCopyAPI()
                                .copyIn("copy entry from stdin csv", new StringReader("1,0")))),
                Named.of("a function", () -> {
                    outsider.execute(
                            "create or replace function enter() returns int language sql as 'insert into entry values (1, 0) returning id'");
                    work.transaction(() -> jdbc.queryForList("select enter()"));
                }),
                Named.of("execute", () -> jdbc.execute("insert into entry values (1, 0)")),
                Named.of("batch", () -> jdbc.batchUpdate("insert into entry values (1, 0)")),
                Named.of("query", () -> jdbc.queryForList("insert into entry values (1, 0) returning id")),
                Named.of(
                        "JdbcClient",
                        () -> context.getBean(JdbcClient.class)
                                .sql("insert into entry values (:id, 0)")
                                .param("id", 1)
                                .update()));
    }

    interface Entries {
        @Insert("insert into entry values (1, 0)")
        void insert();

        @Select("select count(*) from entry")
        int count();
    }

    private Entries mapper() {
        var configuration =
                new Configuration(new Environment("test", new SpringManagedTransactionFactory(), jdbc.getDataSource()));
        configuration.addMapper(Entries.class);
        return new SqlSessionTemplate(new SqlSessionFactoryBuilder().build(configuration)).getMapper(Entries.class);
    }

    private void plainly(ThrowingConsumer<Connection> body) {
        Assertions.assertDoesNotThrow(() -> {
            try (Connection connection = jdbc.getDataSource().getConnection()) {
                body.accept(connection);
            }
        });
    }

    @Test
    void aMyBatisSelectWhoseConnectionIsLostIsRetried() {
        Entries entries = mapper();

        work.retried(() -> {
            read();
            firstTime(proxy::loseNextReply);
            entries.count();
        });

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aProcedureThatCommitsAndThenMeetsALockIsNotRepeated() {
        outsider.execute("""
                create procedure pay() language plpgsql as $$ begin
                  insert into entry values (1, 0); commit;
                  set local lock_timeout = 20; update account set balance = 0;
                end $$""");
        Runnable release = rival("select * from account for update");

        assertThatThrownBy(() -> work.retried(() -> jdbc.update("call pay()"))).hasMessageContaining("lock timeout");
        release.run();

        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void aWriteThatBrokeAConstraintIsNoEvidence() {
        work.retried(() -> {
            assertThatThrownBy(() -> jdbc.update("insert into account values (1, 0)"));
            firstTime(DatabaseFixture::networkFails);
        });

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aTransactionWhoseConnectionBrokeAndWasJustClosedIsRetried() throws SQLException {
        context.getBean(Retriers.class).get("default").run(() -> {
            try (Connection connection = jdbc.getDataSource().getConnection()) {
                connection.setAutoCommit(false);
                connection.createStatement().execute("insert into entry values (1, 0)");
                firstTime(proxy::loseNextReply);
                connection.createStatement().execute("insert into entry values (2, 0)");
                connection.commit();
            }
        });

        assertThat(entries()).containsExactly(1, 2);
    }

    @ParameterizedTest
    @MethodSource("writes")
    void autoCommitWriteIsNotRepeatedAfterLaterFailure(Runnable write) {
        assertThatThrownBy(() -> work.retried(() -> {
            write.run();
            networkFails();
        }));
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void lostAutoCommitWriteIsNotRepeatedEvenIfNobodyWatchedIt() {
        JdbcTemplate unwatched = new JdbcTemplate((DataSource) ((StandIn) jdbc.getDataSource()).getWrappedObject());
        assertThatThrownBy(() -> work.retried(() -> {
            read();
            proxy.loseNextReply();
            unwatched.update("insert into entry values (1, 0)");
        }));
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void autoCommitWriteThatDatabaseUndidIsRetried() {
        Runnable release = rival("select * from account for update");
        work.retried(() -> {
            if (attempts.incrementAndGet() == 2) {
                release.run();
            }
            jdbc.update("insert into entry select id, 0 from account for update nowait");
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(1, 2);
    }

    @Test
    void writeToAnotherDataSourceIsNotUndoneByRollback() {
        JdbcTemplate other = (JdbcTemplate) context.getAutowireCapableBeanFactory()
                .initializeBean(new JdbcTemplate(outsider.getDataSource()), "other");
        assertThatThrownBy(() -> work.retriedTransaction(() -> {
            other.update("insert into entry values (1, 0)");
            networkFails();
        }));
        assertEnded(Outcome.UNSAFE, 1);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void businessFailureBehindFailedRollbackIsNotRetried() {
        assertThatThrownBy(() -> work.retriedTransaction(() -> {
            insert(1);
            proxy.loseNextRequest();
            assertThatThrownBy(this::read);
            throw new IllegalArgumentException("out of stock");
        }));
        assertEnded(Outcome.PERMANENT, 1);
    }
}
