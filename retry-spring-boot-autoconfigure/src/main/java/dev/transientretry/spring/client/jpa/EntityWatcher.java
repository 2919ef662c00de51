package dev.transientretry.spring.client.jpa;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.ThreadTransaction;
import java.util.ServiceLoader;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.MergeContext;
import org.hibernate.event.spi.MergeEvent;
import org.hibernate.event.spi.MergeEventListener;
import org.hibernate.event.spi.PersistContext;
import org.hibernate.event.spi.PersistEvent;
import org.hibernate.event.spi.PersistEventListener;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;
import org.springframework.util.ClassUtils;

/**
 * Records the entities that an attempt saves through Hibernate, which sends their SQL only at the next flush. In the
 * caller's transaction that comes after the attempt.
 */
public final class EntityWatcher implements Integrator {

    /** Made by Hibernate, through {@link ServiceLoader}. */
    public EntityWatcher() {}

    @Override
    public void integrate(Metadata metadata, BootstrapContext bootstrap, SessionFactoryImplementor factory) {
        if (ClassUtils.isPresent(
                "org.springframework.transaction.TransactionException",
                getClass().getClassLoader())) {
            EventListenerRegistry listeners = factory.getEventEngine().getListenerRegistry();
            listeners.getEventListenerGroup(EventType.PERSIST).appendListener(new Saves());
            listeners.getEventListenerGroup(EventType.MERGE).appendListener(new Saves());
        }
    }

    /** Abstract in Hibernate 6. */
    @Override
    public void disintegrate(SessionFactoryImplementor factory, SessionFactoryServiceRegistry services) {}

    private static final class Saves implements PersistEventListener, MergeEventListener {

        @Override
        public void onPersist(PersistEvent event) {
            saved();
        }

        @Override
        public void onPersist(PersistEvent event, PersistContext cascade) {}

        @Override
        public void onMerge(MergeEvent event) {
            saved();
        }

        @Override
        public void onMerge(MergeEvent event, MergeContext cascade) {}

        private static void saved() {
            ThreadTransaction transaction = AttemptBinding.current() == null ? null : ThreadTransaction.current();
            if (transaction != null) {
                transaction.add(Effect.begin(DatabaseEffects.WRITE));
            }
        }
    }
}
