package dev.transientretry.spring.client.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Outcome;
import dev.transientretry.spring.TransientRetry;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;

/** Under JPA, with Hibernate and Spring Data. */
class JpaTransactionIT extends TransactionContract {

    @Override
    List<Class<?>> sources() {
        return List.of(Jdbc.class, Jpa.class);
    }

    @Override
    void insert(int id) {
        context.getBean(Entries.class).saveAndFlush(new Entry(id));
    }

    @Override
    void read() {
        entityManager().createQuery("from Entry", Entry.class).getResultList();
    }

    @Test
    void connectionLostInFlushAtCommitIsRetried() throws Exception {
        work.retriedTransaction(() -> {
            entityManager().persist(new Entry(1));
            firstTime(proxy::loseNextReply);
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).containsExactly(1);
    }

    @Test
    void optimisticLockFailureAtCommitIsRetried() throws Exception {
        outsider.update("insert into entry values (1, 0)");
        work.retriedTransaction(() -> {
            entityManager().remove(entityManager().find(Entry.class, 1));
            firstTime(() -> outsider.update("update entry set version = 1"));
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).isEmpty();
    }

    @Test
    void transactionThatHibernateMarkedRollbackOnlyEndsTheCall() {
        assertThatThrownBy(() -> work.transaction(() -> work.retried(() -> {
            assertThatThrownBy(
                    () -> entityManager().createNativeQuery("select nothing").getResultList());
            networkFails();
        })));
        assertEnded(Outcome.TRANSACTION, 1);
    }

    @Test
    void annotatedRepositoryMethodIsRetried() {
        read();
        proxy.loseNextReply();
        assertThat(context.getBean(Entries.class).countAll()).isZero();
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void annotatedRepositoryRetriesInheritedMethodsInNewTransactions() {
        outsider.update("insert into entry values (1, 0)");
        read();
        proxy.loseNextReply();
        context.getBean(RetriedEntries.class).deleteById(1);
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertThat(entries()).isEmpty();
    }

    private EntityManager entityManager() {
        return context.getBean(EntityManager.class);
    }

    @Entity(name = "Entry")
    @Table(name = "entry")
    static class Entry {
        @Id
        int id;

        @Version
        Integer version;

        Entry() {}

        Entry(int id) {
            this.id = id;
        }
    }

    interface Entries extends JpaRepository<Entry, Integer> {
        @TransientRetry
        @Query("select count(*) from Entry")
        long countAll();
    }

    @TransientRetry
    interface RetriedEntries extends JpaRepository<Entry, Integer> {}

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    @EntityScan(basePackageClasses = Entry.class)
    @EnableJpaRepositories(basePackageClasses = Entry.class, considerNestedRepositories = true)
    static class Jpa {}
}
