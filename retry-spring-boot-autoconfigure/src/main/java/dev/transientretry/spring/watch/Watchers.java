package dev.transientretry.spring.watch;

import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.PriorityOrdered;

/** Offers each bean to the watchers, ahead of any proxy that would hide it, and remembers which they took. */
public final class Watchers implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(Watchers.class);

    private final ConfigurableListableBeanFactory beans;
    private final Map<String, Watcher> byLibrary = new LinkedHashMap<>();
    private final Map<String, Set<String>> watched = new TreeMap<>();

    Watchers(ConfigurableListableBeanFactory beans, List<String> disabled) {
        this.beans = beans;
        for (Library library : Library.all()) {
            if (!disabled.contains(library.name()) && library.isPresent()) {
                watched.put(library.name(), new ConcurrentSkipListSet<>());
                byLibrary.computeIfAbsent(library.name(), unused -> library.watcher());
            }
        }
    }

    /** The names of the watched beans, for each library that has any. */
    public Map<String, List<String>> watched() {
        Map<String, List<String>> names = new TreeMap<>();
        watched.forEach((library, own) -> names.put(library, List.copyOf(own)));
        names.values().removeIf(List::isEmpty);
        return names;
    }

    /** Lists something as watched by a library, and says whether it should be: false if that watcher is turned off. */
    public boolean enlist(String library, String name) {
        Set<String> names = watched.get(library);
        if (names != null) {
            names.add(name);
        }
        return names != null;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof ScopedObject) {
            // Its target is a bean too.
            return bean;
        }
        Object current = bean;
        for (Map.Entry<String, Watcher> watcher : byLibrary.entrySet()) {
            Object fitted = watcher.getValue().watch(current);
            if (fitted != null && isInjectedAs(name, current, fitted)) {
                current = fitted;
                enlist(watcher.getKey(), name);
            } else if (fitted != null) {
                LOG.warn("The bean " + name + " cannot be watched, as no proxy can extend "
                        + current.getClass().getName()
                        + ". A retry could repeat what it changes. Declare it by an interface, such as DataSource.");
            }
        }
        return current;
    }

    @Override
    public void afterSingletonsInstantiated() {
        LOG.debug("Watching for effects: " + watched());
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    /** Whether the stand-in has the type that the bean was declared with. */
    private boolean isInjectedAs(String name, Object bean, Object standIn) {
        if (!beans.containsBeanDefinition(name)
                || !(beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition)) {
            return true;
        }
        Method factory = definition.getResolvedFactoryMethod();
        Class<?> declared = factory != null
                ? factory.getReturnType()
                : definition.hasBeanClass() ? definition.getBeanClass() : Object.class;
        return declared.isInstance(standIn) || !declared.isInstance(bean);
    }
}
