package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.JDBC;
import static dev.transientretry.spring.durable.Apps.PARKED;
import static dev.transientretry.spring.durable.Apps.POLICIES;
import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.drain;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.gauge;
import static dev.transientretry.spring.durable.Apps.retry;
import static dev.transientretry.spring.durable.StoredCall.State.STORED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import jakarta.persistence.EntityManagerFactory;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.ServletWebRequest;

/** Each rule holds with JDBC and JPA transactions, with and without the pool's auto-commit. */
@ParameterizedClass(name = "{0}, auto-commit {1}")
@CsvSource({"jdbc, true", "jdbc, false", "jpa, true", "jpa, false", "h2, false", "mariadb, true", "mysql, false"})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class JoinedTransactionIT {

    @org.junit.jupiter.params.Parameter(0)
    String kind;

    @org.junit.jupiter.params.Parameter(1)
    boolean autoCommit;

    private final Remote remote = new Remote();
    private AnnotationConfigApplicationContext context;
    private Mailer mailer;
    private JdbcTemplate jdbc;
    private TransactionTemplate transaction;

    @BeforeParameterizedClassInvocation
    void start(String kind, boolean autoCommit) {
        context = new AnnotationConfigApplicationContext();
        org.springframework.boot.test.util.TestPropertyValues.of(POLICIES)
                .and(kind.equals("h2") ? new String[0] : Apps.propertiesOf(kind.startsWith("m") ? kind : "postgres"))
                .and(
                        PARKED,
                        "transient-retry.policies.mail.breaker.enabled=false",
                        "spring.datasource.hikari.auto-commit=" + autoCommit,
                        "spring.datasource.hikari.minimum-idle=1")
                .applyTo(context);
        AutoConfigurations configurations = AutoConfigurations.of(Stream.of(
                        retry(),
                        JDBC,
                        kind.equals("jpa") ? new Class<?>[] {HibernateJpaAutoConfiguration.class} : new Class<?>[0])
                .flatMap(Stream::of)
                .toArray(Class<?>[]::new));
        context.register(org.springframework.boot.context.annotation.Configurations.getClasses(configurations));
        context.registerBean(Mailer.class, remote);
        context.registerBean(SimpleMeterRegistry.class);
        context.refresh();
        mailer = context.getBean(Mailer.class);
        jdbc = context.getBean(JdbcTemplate.class);
        assertThat(context.getBean(PlatformTransactionManager.class) instanceof JpaTransactionManager)
                .isEqualTo(kind.equals("jpa"));
    }

    @AfterParameterizedClassInvocation
    void stop() {
        context.close();
    }

    @BeforeEach
    void empty() {
        context.getBean(StoredCalls.class).deleteAll(STORED, "mail");
        transaction = new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    @Test
    void withNoTransactionTheCallIsCommittedWhenItReturnsAndIsReplayed() {
        mailer.send("hello");
        assertStored(1);

        remote.recover();
        drain(context);
        remote.failWith(Remote.outage());
        assertStored(0);
    }

    @Test
    void theCallCommitsWithItsCaller() {
        transaction.executeWithoutResult(status -> {
            mailer.send("hello");
            assertStored(0);
        });

        assertStored(1);
    }

    @Test
    void theCallersRollbackTakesTheCallWithIt() {
        transaction.executeWithoutResult(status -> {
            jdbc.execute("select 1");
            mailer.send("hello");
            status.setRollbackOnly();
        });

        assertStored(0);
    }

    @Test
    void aReadOnlyCallerStillStoresIt() {
        transaction.setReadOnly(true);
        transaction.executeWithoutResult(status -> {
            mailer.send("hello");
            assertStored(1);
            status.setRollbackOnly();
        });

        assertStored(1);
    }

    @Test
    void aCallerThatOnlySupportsTransactionsStillStoresIt() {
        transaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_SUPPORTS);
        transaction.executeWithoutResult(status -> {
            jdbc.execute("select 1");
            mailer.send("hello");
        });

        assertStored(1);
    }

    @Test
    void aTransactionOnAnotherDatabaseIsNotJoined() {
        DataSource other = new DriverManagerDataSource("jdbc:h2:mem:");
        new TransactionTemplate(new DataSourceTransactionManager(other)).executeWithoutResult(status -> {
            jdbc.execute("select 1");
            mailer.send("hello");
        });

        assertStored(1);
    }

    @Test
    void callsFromEveryCallbackAroundTheCommitAreStoredOnce() {
        transaction.executeWithoutResult(
                status -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        mailer.send("before commit");
                    }

                    @Override
                    public void beforeCompletion() {
                        mailer.send("before completion");
                    }

                    @Override
                    public void afterCommit() {
                        mailer.send("after commit");
                    }

                    @Override
                    public void afterCompletion(int outcome) {
                        mailer.send("after completion");
                    }
                }));

        assertStored(4);
    }

    @Test
    void anInsertThatFailsGivesTheCallerItsOwnFailureAndLeavesItsTransactionUsable() {
        transaction.executeWithoutResult(status ->
                jdbc.execute("alter table transient_retry_calls add constraint refuse check (policy <> 'mail')"));

        transaction.executeWithoutResult(status -> {
            assertThatThrownBy(() -> mailer.send("hello")).isInstanceOf(UncheckedIOException.class);
            jdbc.execute("alter table transient_retry_calls drop constraint refuse");
        });
        assertStored(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"read-only", "after commit", "after completion", "open in view"})
    void callersWhoHoldTheWholePoolAllStoreTheirCalls(String place) throws Exception {
        CyclicBarrier allHoldOne = new CyclicBarrier(10);
        Runnable send = () -> {
            assertThatCode(allHoldOne::await).doesNotThrowAnyException();
            mailer.send("hello");
            assertThatCode(allHoldOne::await).doesNotThrowAnyException();
        };
        transaction.setReadOnly(place.equals("read-only"));
        Runnable caller = place.equals("open in view")
                ? () -> inViewAfterATransaction(send)
                : () -> transaction.executeWithoutResult(status -> {
                    jdbc.execute("select 1");
                    switch (place) {
                        case "read-only" -> send.run();
                        case "after commit" -> afterCommit(send);
                        default ->
                            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                                @Override
                                public void afterCompletion(int outcome) {
                                    send.run();
                                }
                            });
                    }
                });
        ExecutorService callers = Executors.newFixedThreadPool(10);

        for (Future<Object> each : callers.invokeAll(Collections.nCopies(10, Executors.callable(caller)))) {
            each.get();
        }
        callers.shutdown();

        assertStored(10);
    }

    @Test
    void afterACommitACallIsInTheTableWhenItReturnsUnlessANewTransactionTakesIt() {
        TransactionTemplate inner = new TransactionTemplate(transaction.getTransactionManager());
        inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

        transaction.executeWithoutResult(status -> afterCommit(() -> {
            mailer.send("kept");
            assertStored(1);
            inner.executeWithoutResult(own -> {
                mailer.send("rolled back");
                own.setRollbackOnly();
            });
        }));

        assertStored(1);
    }

    /** Under open-in-view, a request keeps its connection from its first transaction to its end. */
    private void inViewAfterATransaction(Runnable work) {
        if (!kind.equals("jpa")) {
            jdbc.execute((ConnectionCallback<Boolean>) held -> {
                work.run();
                return true;
            });
            return;
        }
        OpenEntityManagerInViewInterceptor view = new OpenEntityManagerInViewInterceptor();
        view.setEntityManagerFactory(context.getBean(EntityManagerFactory.class));
        ServletWebRequest request = new ServletWebRequest(new MockHttpServletRequest());
        view.preHandle(request);
        transaction.executeWithoutResult(status -> jdbc.execute("select 1"));
        work.run();
        view.afterCompletion(request, null);
    }

    private static void afterCommit(Runnable work) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                work.run();
            }
        });
    }

    private void assertStored(int count) {
        assertThat(calls(context, STORED)).hasSize(count);
        eventually().until(() -> gauge(context, "stored") == count);
    }

    @Test
    void aMethodWhoseDurableCallWasStoredIsRetriedOnlyIfThatWasRolledBack() {
        RetryRecorder recorder = new RetryRecorder();
        Retrier outer = Retrier.of(RetryPolicy.builder()
                .clock(new VirtualTime())
                .listener(recorder)
                .build());
        Runnable sendsAndFails = () -> {
            mailer.send("hello");
            throw Remote.outage();
        };

        assertThatThrownBy(() -> outer.run(() -> transaction.executeWithoutResult(status -> sendsAndFails.run())));
        assertStored(0);
        assertThatThrownBy(() -> outer.run(sendsAndFails::run));
        assertStored(1);

        assertThat(recorder.outcomes("default")).containsExactly(Outcome.EXHAUSTED, Outcome.UNSAFE);
        assertThat(recorder.calls("default").get(1).evidence()).isEqualTo("a call that was stored for later");
    }
}
