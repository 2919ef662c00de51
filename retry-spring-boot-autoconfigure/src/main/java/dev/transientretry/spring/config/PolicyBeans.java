package dev.transientretry.spring.config;

import dev.transientretry.FaultClassifier;
import dev.transientretry.FaultInjector;
import dev.transientretry.RetryClock;
import dev.transientretry.RetryListener;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.RetryLog;
import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** The user's beans and classes, as policies use them. */
final class PolicyBeans {

    private final ConfigurableListableBeanFactory beans;
    private final List<FaultClassifier> sharedClassifiers;
    private final List<RetryListener> listeners;
    private final @Nullable RetryClock clock;
    private final @Nullable FaultInjector injector;
    private boolean complete = true;

    /** A classifier that some policy names serves only the policies that name it; any other serves all. */
    PolicyBeans(ConfigurableListableBeanFactory beans, Set<String> namedClassifiers, RetryLog log) {
        this.beans = beans;
        List<Object> named = namedClassifiers.stream()
                .filter(beans::containsBean)
                .map(beans::getBean)
                .toList();
        this.sharedClassifiers = beans.getBeanProvider(FaultClassifier.class)
                .orderedStream()
                .filter(each -> !named.contains(each))
                .toList();
        List<RetryListener> found;
        try {
            found = beans.getBeanProvider(RetryListener.class).orderedStream().toList();
        } catch (BeanCreationException failed) {
            if (!failed.contains(BeanCurrentlyInCreationException.class)) {
                throw failed;
            }
            // A listener needs a bean that is making a retried call, and so cannot hear of that call.
            found = Stream.of(beans.getBeanNamesForType(RetryListener.class))
                    .filter(beans::containsSingleton)
                    .map(name -> beans.getBean(name, RetryListener.class))
                    .toList();
            complete = false;
        }
        this.listeners = Stream.concat(Stream.of(log), found.stream()).toList();
        this.clock = beans.getBeanProvider(RetryClock.class).getIfAvailable();
        this.injector = beans.getBeanProvider(FaultInjector.class).getIfAvailable();
    }

    boolean isComplete() {
        return complete;
    }

    void addSharedTo(RetryPolicy.Builder policy) {
        sharedClassifiers.forEach(policy::classifier);
        listeners.forEach(policy::listener);
        policy.clock(clock == null ? RetryClock.SYSTEM : clock).faultInjector(injector);
    }

    <T> T named(String name, Class<T> type) {
        if (!beans.containsBean(name) || !beans.isTypeMatch(name, type)) {
            List<String> known = List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type));
            throw new BadValue(
                    "there is no " + type.getSimpleName() + " bean named '" + name + "'",
                    Mistakes.suggest(name, known));
        }
        return beans.getBean(name, type);
    }

    Class<? extends Throwable> exception(String name) {
        return Values.exception(name, beans.getBeanClassLoader());
    }
}
