package dev.transientretry.spring.aop;

import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;

/** The entry for every call that a proxy can reach. Its pointcut is static, so a call pays nothing for matching. */
public final class RetryAdvisor extends StaticMethodMatcherPointcutAdvisor {

    private static final long serialVersionUID = 1;

    private final transient RetryAnnotations annotations;
    private final transient BeanFactory beans;

    /** What is stored with a serialised proxy, such as a session's bean. Spring serialises a bean factory as its id. */
    private record Stored(BeanFactory beans) implements Serializable {
        private Object readResolve() {
            return beans.getBean(RetryAdvisor.class);
        }
    }

    RetryAdvisor(
            RetryAnnotations annotations,
            Supplier<MethodRegistry> methods,
            int order,
            boolean classProxies,
            BeanFactory beans) {
        super(new RetryMethodInterceptor(methods));
        this.annotations = annotations;
        this.beans = beans;
        setOrder(order);
        // Matching a final class would fail its proxy with a stack trace, before the report could name the remedy.
        setClassFilter(type -> annotations.mentions(type) && !(classProxies && ProxyChecks.cannotBeSubclassed(type)));
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        return annotations.find(method, targetClass) != null;
    }

    private Object writeReplace() {
        return new Stored(beans);
    }

    /** Whether a call on this object meets a retry advisor, at any depth of proxies. */
    static boolean advises(@Nullable Object bean) {
        for (Object next = bean; next instanceof Advised proxy; next = AopProxyUtils.getSingletonTarget(proxy)) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof RetryAdvisor) {
                    return true;
                }
            }
        }
        return false;
    }
}
