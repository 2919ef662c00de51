package dev.transientretry.spring.aop;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;

/** Finds the plan of a call by the identity of its method and class, with no allocation and no lock. */
final class PlanCache {

    /** A plan, or null for a method that has none; and the entry of the next class that shares the method. */
    record Entry(
            Class<?> targetClass,
            @Nullable RetriedMethod plan,
            boolean targetIsProxy,
            DirectCall direct,
            @Nullable Entry next) {}

    private final Supplier<MethodRegistry> methods;
    private final Map<Method, Entry> entries = new ConcurrentHashMap<>();

    PlanCache(Supplier<MethodRegistry> methods) {
        this.methods = methods;
    }

    Entry get(Method method, Class<?> targetClass) {
        for (Entry entry = entries.get(method); entry != null; entry = entry.next()) {
            if (entry.targetClass() == targetClass) {
                return entry;
            }
        }
        return add(method, targetClass);
    }

    private Entry add(Method method, Class<?> targetClass) {
        RetriedMethod plan = methods.get().find(method, targetClass);
        boolean proxy = Advised.class.isAssignableFrom(targetClass);
        return requireNonNull(entries.compute(
                method, (unused, others) -> new Entry(targetClass, plan, proxy, new DirectCall(method), others)));
    }
}
