package dev.transientretry.spring.client.jpa;

import dev.transientretry.spi.Checkpoint;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.hibernate.JDBCException;
import org.hibernate.LockMode;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps attempts apart when they share a request's Hibernate session, as they do under open-in-view. The first attempt uses the
 * session as it is. Before a later one, what the call loaded is evicted, and what the caller had loaded is read again. The session
 * stays the same, so the caller's entities are still managed and can still load lazily.
 */
final class OpenInView extends EntityManagerHolder implements Checkpoint {

    @SuppressWarnings("ArrayRecordComponent") // The array is Hibernate's own, and is only handed back.
    private record Loaded(
            Object entity,
            EntityKey key,
            EntityPersister persister,
            Object @Nullable [] state,
            @Nullable Object version,
            Status status) {}

    private final Object factory;
    private final EntityManagerHolder original;
    private final SessionImplementor session;
    private final List<Loaded> callers;
    private final boolean callerHasChanges;
    private boolean used;

    private OpenInView(Object factory, EntityManagerHolder original) {
        super(viewOf(original));
        this.factory = factory;
        this.original = original;
        this.session = (SessionImplementor) viewOf(original).getDelegate();
        Map.Entry<Object, EntityEntry>[] entries =
                session.getPersistenceContext().reentrantSafeEntityEntries();
        this.callers = new ArrayList<>(entries.length);
        for (Map.Entry<Object, EntityEntry> each : entries) {
            EntityEntry entry = each.getValue();
            callers.add(new Loaded(
                    each.getKey(),
                    entry.getEntityKey(),
                    entry.getPersister(),
                    entry.getLoadedState(),
                    entry.getVersion(),
                    entry.getStatus()));
        }
        this.callerHasChanges = !callers.isEmpty() && hasChanges();
        bind(this);
    }

    /** A checkpoint for each session that is open on this thread outside a transaction. */
    static List<Checkpoint> all() {
        List<Checkpoint> all = List.of();
        // Binding the checkpoint changes the map.
        for (Object key :
                TransactionSynchronizationManager.getResourceMap().keySet().toArray()) {
            if (key instanceof EntityManagerFactory
                    && TransactionSynchronizationManager.getResource(key) instanceof EntityManagerHolder holder
                    && isIdleSession(holder)) {
                all = all.isEmpty() ? new ArrayList<>(1) : all;
                all.add(new OpenInView(key, holder));
            }
        }
        return all;
    }

    @Override
    public EntityManager getEntityManager() {
        used = true;
        return original.getEntityManager();
    }

    @Override
    public @Nullable String obstacle() {
        return used && callerHasChanges
                ? "the caller's unsaved changes in the request's EntityManager, which another attempt would lose"
                : null;
    }

    @Override
    public void restore() {
        try {
            // The session holds on to its connection, which may be the reason for the retry.
            session.getJdbcCoordinator().getLogicalConnection().manualDisconnect();
        } catch (JDBCException broken) {
            // The connection has gone back to the pool all the same.
        }
        if (!used && (callerHasChanges || !hasChanges())) {
            return;
        }
        PersistenceContext context = session.getPersistenceContext();
        Set<Object> kept = Collections.newSetFromMap(new IdentityHashMap<>());
        callers.forEach(was -> kept.add(was.entity()));
        for (Map.Entry<Object, EntityEntry> each : context.reentrantSafeEntityEntries()) {
            if (!kept.contains(each.getKey())) {
                session.evict(each.getKey());
            }
        }
        // A rollback empties the session, and so does evicting what cascades to the caller's entities.
        callers.forEach(was -> {
            if (!context.isEntryFor(was.entity())) {
                context.addEntity(
                        was.entity(),
                        was.status(),
                        was.state(),
                        was.key(),
                        was.version(),
                        LockMode.NONE,
                        true,
                        was.persister(),
                        false);
            }
        });
        callers.forEach(was -> session.refresh(was.entity()));
    }

    @Override
    public void release() {
        bind(original);
    }

    /** Unlike Hibernate's own check, this one cascades nothing and runs no callback. */
    private boolean hasChanges() {
        PersistenceContext context = session.getPersistenceContext();
        AtomicBoolean inCollection = new AtomicBoolean();
        context.forEachCollectionEntry(
                (collection, entry) -> inCollection.compareAndSet(false, collection.isDirty()), false);
        for (Map.Entry<Object, EntityEntry> each : context.reentrantSafeEntityEntries()) {
            EntityPersister persister = each.getValue().getPersister();
            Object[] state = each.getValue().getLoadedState();
            if (state != null
                    && persister.findDirty(persister.getValues(each.getKey()), state, each.getKey(), session) != null) {
                return true;
            }
        }
        return inCollection.get();
    }

    private void bind(EntityManagerHolder holder) {
        TransactionSynchronizationManager.unbindResourceIfPossible(factory);
        TransactionSynchronizationManager.bindResource(factory, holder);
    }

    private static boolean isIdleSession(EntityManagerHolder holder) {
        return !holder.isSynchronizedWithTransaction()
                && viewOf(holder).isOpen()
                && viewOf(holder).getDelegate() instanceof SessionImplementor session
                && !session.isTransactionInProgress();
    }

    /** Looks at the holder's entity manager without that counting as a use of it. */
    private static EntityManager viewOf(EntityManagerHolder holder) {
        return holder instanceof OpenInView outer ? viewOf(outer.original) : holder.getEntityManager();
    }
}
