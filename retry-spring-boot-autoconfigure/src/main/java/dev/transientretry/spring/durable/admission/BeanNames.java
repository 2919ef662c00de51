package dev.transientretry.spring.durable.admission;

import dev.transientretry.spring.durable.format.UnfitException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the name of the bean that a call was made on, by which any node finds its own copy of that bean. */
final class BeanNames {

    private final ConfigurableListableBeanFactory beans;
    private final Map<Class<?>, List<String>> candidates = new ConcurrentHashMap<>();

    BeanNames(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** The name of the bean that is, or is a proxy for, this object. */
    String of(Object target, Class<?> owner) {
        String name = among(candidates.getOrDefault(target.getClass(), List.of()), target);
        if (name == null) {
            // Beans may have been made since the last look.
            List<String> fresh = Stream.of(beans.getBeanNamesForType(Object.class, true, false))
                    .filter(each -> mayBe(each, target, owner))
                    .toList();
            candidates.put(target.getClass(), fresh);
            name = among(fresh, target);
        }
        if (name == null) {
            throw new UnfitException("a replay could not tell which bean to call; make its object a singleton bean");
        }
        return name;
    }

    private boolean mayBe(String name, Object target, Class<?> owner) {
        if (BeanFactoryUtils.isFactoryDereference(name)
                || beans.containsBean(ScopedProxyUtils.getTargetBeanName(name))) {
            return false;
        }
        Class<?> type = beans.getType(name, false);
        if (type != null && type != Object.class && (type.isInstance(target) || owner.isAssignableFrom(type))) {
            return true;
        }
        // A proxy by interfaces has a type that says nothing of its target's.
        return type != null
                && Proxy.isProxyClass(type)
                && beans.containsSingleton(name)
                && Stream.of(type.getInterfaces()).anyMatch(each -> each.isInstance(target));
    }

    /** A singleton is known by its identity. Any other bean has to be the only one of its type. */
    private @Nullable String among(List<String> names, Object target) {
        List<String> others = new ArrayList<>();
        for (String name : names) {
            if (beans.isCurrentlyInCreation(name) || !beans.isSingleton(name)) {
                others.add(name);
            } else if (beans.containsSingleton(name) && leadsTo(beans.getBean(name), target)) {
                return name;
            }
        }
        return others.size() == 1 ? others.get(0) : null;
    }

    @SuppressWarnings("ReferenceEquality") // Two equal beans are still two.
    private static boolean leadsTo(Object bean, Object target) {
        for (Object next = bean; next != null; next = AopProxyUtils.getSingletonTarget(next)) {
            if (next == target) {
                return true;
            }
        }
        return false;
    }
}
