package dev.transientretry.spring.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Idempotent;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.VirtualTime;
import jakarta.persistence.EntityManager;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Under open-in-view, all attempts of a call from a controller are given the request's one EntityManager. */
class InARequestIT {

    @RegisterExtension
    static final Site SITE = new Site(Service.class);

    private static final AtomicInteger IDS = new AtomicInteger();

    static class Service {
        @TransientRetry
        public void run(Runnable work) {
            work.run();
        }

        @TransientRetry(fallback = "giveUp")
        @Transactional
        public void inTransaction(Runnable work) {
            work.run();
        }

        @Transactional
        void giveUp(Runnable work) {
            SITE.bean(EntityManager.class).find(Site.Account.class, IDS.get()).balance = -1;
        }

        @TransientRetry
        public CompletableFuture<Object> later(Supplier<Object> work) {
            Apps.succeedOn(3);
            return CompletableFuture.completedFuture(work.get());
        }
    }

    private final Service service = SITE.bean(Service.class);
    private final EntityManager entities = SITE.bean(EntityManager.class);
    private final JdbcTemplate jdbc = SITE.bean(JdbcTemplate.class);
    private final int id = newAccount();

    private int newAccount() {
        int next = IDS.incrementAndGet();
        jdbc.update("insert into account (id, balance) values (?, 0)", next);
        jdbc.update("insert into account_tags (account_id, tags) values (?, 'gold')", next);
        return next;
    }

    private Site.Account account() {
        return entities.find(Site.Account.class, id);
    }

    private void save() {
        SITE.bean(TransactionTemplate.class).executeWithoutResult(status -> entities.flush());
    }

    private int committed() {
        return jdbc.queryForObject("select balance from account where id = ?", Integer.class, id);
    }

    private void addOneAndFailTwice() {
        account().balance++;
        Apps.succeedOn(3);
        save();
    }

    @Test
    void whatAFailedAttemptChangedIsNotSaved() {
        service.run(this::addOneAndFailTwice);
        assertThat(committed()).isOne();
    }

    @Test
    void norIsItIfTheControllerHadLoadedTheEntity() {
        Site.Account earlier = account();
        service.run(this::addOneAndFailTwice);
        assertThat(List.of(committed(), earlier.balance)).containsOnly(1);
        assertThat(earlier.tags).containsExactly("gold");
    }

    @Test
    void norIfTheControllerHandedItOver() {
        Site.Account handed = account();
        service.run(() -> {
            handed.balance++;
            Apps.succeedOn(3);
        });
        save();
        assertThat(committed()).isOne();
    }

    @Test
    void afterRollbacksTheControllersEntityIsStillManagedAndLazy() {
        Site.Account earlier = entities.find(Site.Account.class, newAccount());
        service.inTransaction(this::addOneAndFailTwice);
        assertThat(committed()).isOne();
        assertThat(entities.contains(earlier)).isTrue();
        assertThat(earlier.tags).containsExactly("gold");
    }

    @Test
    void pollingSeesTheRowChange() {
        RetryPolicy polling = RetryPolicy.builder()
                .retryOnResult(balance -> balance.equals(0))
                .clock(new VirtualTime())
                .idempotent(Idempotent.TRUE)
                .build();
        int seen = Retrier.of(polling).call(() -> {
            int balance = account().balance;
            jdbc.update("update account set balance = 7 where id = ?", id);
            return balance;
        });
        assertThat(seen).isEqualTo(7);
    }

    @Test
    void aDroppedConnectionCostsOneAttempt() {
        Site.Account earlier = account();
        Object connection =
                entities.createNativeQuery("select pg_backend_pid()").getSingleResult();
        jdbc.queryForObject("select pg_terminate_backend(?, 10000)", Boolean.class, connection);
        AtomicInteger runs = new AtomicInteger();
        service.run(() -> {
            runs.incrementAndGet();
            entities.createQuery("from Account").getResultList();
        });
        assertThat(runs).hasValue(2);
        assertThat(earlier.tags).containsExactly("gold");
    }

    @Test
    void theControllersUnsavedChangeSurvivesARetryThatLeavesTheDatabaseAlone() {
        account().balance = 5;
        service.run(() -> Apps.succeedOn(3));
        save();
        assertThat(committed()).isEqualTo(5);
    }

    @Test
    void aRetryThatWouldLoseTheControllersUnsavedChangeIsNotMade() {
        account().balance = 5;
        assertThatThrownBy(() -> service.run(this::addOneAndFailTwice)).isInstanceOf(UncheckedIOException.class);
        assertThat(committed()).isZero();
    }

    @Test
    void aFallbacksOwnTransactionIsCommitted() {
        service.inTransaction(() -> Apps.succeedOn(99));
        assertThat(committed()).isEqualTo(-1);
    }

    @Test
    void laterAttemptsHaveTheRequestsUserLocaleAndBeans() {
        Supplier<Object> seen = () -> List.of(
                SecurityContextHolder.getContext().getAuthentication().getName(),
                LocaleContextHolder.getLocale(),
                SITE.bean(Site.Basket.class).id());
        Object callers = seen.get();
        assertThat(service.later(seen).join()).isEqualTo(callers).asString().startsWith("[user, nl, ");
    }
}
