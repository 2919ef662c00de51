package dev.transientretry.spring.watch;

import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.Mocks;
import dev.transientretry.spring.client.WatchesRequests;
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
import org.springframework.util.ReflectionUtils;

/** Offers each bean to the watchers, ahead of any proxy that would hide it, and remembers which they took. */
public final class Watchers implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(Watchers.class);

    private static final Set<String> TEMPLATES =
            Set.of("org.springframework.web.client.RestTemplate", "org.springframework.web.client.RestOperations");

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

    /** Whether the effects of this client are seen. */
    public boolean watches(Object client) {
        return client instanceof WatchesRequests
                || byLibrary.values().stream().anyMatch(watcher -> watcher.watches(client));
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // The target of a scoped proxy is a bean too.
        if (bean instanceof ScopedObject || Mocks.isMockOrSpy(bean)) {
            return bean;
        }
        watchTemplatesInFields(bean, name);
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

    /** A RestTemplate, unlike other clients, can be watched where it stands. */
    private void watchTemplatesInFields(Object bean, String name) {
        Watcher watcher = byLibrary.get("rest-client");
        if (watcher == null || bean.getClass().getName().startsWith("org.springframework.boot.")) {
            return;
        }
        try {
            ReflectionUtils.doWithFields(
                    bean.getClass(),
                    field -> {
                        Object template = field.trySetAccessible() ? field.get(bean) : null;
                        if (template != null
                                && !Mocks.isMockOrSpy(template)
                                && !watcher.watches(template)
                                && watcher.watch(template) != null) {
                            enlist("rest-client", name + "." + field.getName());
                        }
                    },
                    field -> TEMPLATES.contains(field.getType().getName()));
        } catch (IllegalStateException optionalDependency) {
            // A class with a field of a type that is missing has no fields to show.
        }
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
