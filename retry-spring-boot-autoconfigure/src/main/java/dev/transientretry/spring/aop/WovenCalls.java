package dev.transientretry.spring.aop;

import dev.transientretry.spring.TransientRetry;
import java.lang.reflect.Method;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.core.KotlinDetector;

/** Connects woven code, which belongs to no application context, with the newest context that runs in aspectj mode. */
final class WovenCalls implements DisposableBean {

    private static final Deque<WovenCalls> ACTIVE = new ConcurrentLinkedDeque<>();

    private final PlanCache plans;

    WovenCalls(MethodRegistry methods, boolean weaving) {
        this.plans = new PlanCache(() -> methods);
        if (weaving) {
            ACTIVE.addFirst(this);
        }
    }

    /** The entry for a woven call; null if no context wants it retried. */
    static PlanCache.@Nullable Entry entry(Method method, Class<?> targetClass) {
        WovenCalls newest = ACTIVE.peekFirst();
        return newest == null || KotlinDetector.isSuspendingFunction(method)
                ? null
                : newest.plans.get(method, targetClass);
    }

    /** Whether the aspect's pointcut matches calls of the method. AspectJ sees no inherited or composed annotation. */
    static boolean reaches(Method method) {
        Class<?> type = method.getDeclaringClass();
        return !type.isInterface()
                && !KotlinDetector.isSuspendingFunction(method)
                && (method.isAnnotationPresent(TransientRetry.class) || type.isAnnotationPresent(TransientRetry.class));
    }

    /** The weaver leaves a field in the class for each join point. */
    static boolean isWoven(Class<?> type) {
        return Stream.of(type.getDeclaredFields())
                .anyMatch(field -> field.getName().startsWith("ajc$tjp"));
    }

    @Override
    public void destroy() {
        ACTIVE.remove(this);
    }
}
