package dev.transientretry.spring.durable.replay;

import dev.transientretry.spring.aop.RetryAdvisor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.TargetSource;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AdvisedSupport;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ReflectiveMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.AopUtils;

/** A bean as its retry advice sees it: the object, and the advice that runs inside each attempt. */
final class Receiver {

    private final Object bean;
    private final @Nullable Advised proxy;
    private final Class<?> type;
    private final AdvisedSupport inner = new AdvisedSupport();

    Receiver(Object bean) {
        // Of several proxies that carry the retry advice, it is the innermost that retries.
        Advised retrying = null;
        Object innermost = bean;
        for (Object next = bean; next != null; next = AopProxyUtils.getSingletonTarget(next)) {
            innermost = next;
            if (next instanceof Advised advised
                    && Stream.of(advised.getAdvisors()).anyMatch(RetryAdvisor.class::isInstance)) {
                retrying = advised;
            }
        }
        this.bean = bean;
        this.proxy = retrying;
        this.type = retrying == null
                ? innermost.getClass()
                : Objects.requireNonNullElse(retrying.getTargetSource().getTargetClass(), bean.getClass());
        if (retrying != null) {
            // AspectJ-style advice finds its join point through this.
            inner.addAdvisor(ExposeInvocationInterceptor.ADVISOR);
            inner.addAdvisors(Stream.of(retrying.getAdvisors())
                    .dropWhile(advisor -> !(advisor instanceof RetryAdvisor))
                    .filter(advisor -> !(advisor instanceof RetryAdvisor))
                    .toList());
            inner.setPreFiltered(retrying.isPreFiltered());
        }
    }

    /** The class whose methods carry the annotation. */
    Class<?> type() {
        return type;
    }

    @SuppressWarnings("ReferenceEquality") // A prototype, or a refreshed bean, is a new object with its own proxy.
    boolean isFor(Object other) {
        return bean == other;
    }

    /** Makes one attempt. */
    @Nullable
    Object invoke(Method method, @Nullable Object[] arguments) throws Throwable {
        if (proxy == null) {
            return AopUtils.invokeJoinpointUsingReflection(bean, method, arguments);
        }
        TargetSource source = proxy.getTargetSource();
        Object target = source.getTarget();
        try {
            List<Object> advice = inner.getInterceptorsAndDynamicInterceptionAdvice(method, type);
            return new ReflectiveMethodInvocation(proxy, target, method, arguments, type, advice) {}.proceed();
        } finally {
            if (target != null && !source.isStatic()) {
                source.releaseTarget(target);
            }
        }
    }
}
