package dev.transientretry.spring.aop;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ReflectiveMethodInvocation;

/** Hands a proxy's call to its plan. Each attempt runs all the advice that comes after this. */
final class RetryMethodInterceptor implements MethodInterceptor {

    private final PlanCache plans;

    RetryMethodInterceptor(Supplier<MethodRegistry> methods) {
        this.plans = new PlanCache(methods);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        Method method = invocation.getMethod();
        PlanCache.Entry entry = plans.get(method, target == null ? method.getDeclaringClass() : target.getClass());
        RetriedMethod plan = entry.plan();
        if (plan == null || (entry.targetIsProxy() && RetryAdvisor.advises(target))) {
            return invocation.proceed();
        }
        ProxyMethodInvocation proxied = (ProxyMethodInvocation) invocation;
        return plan.invoke(new ProxyCall(plan, proxied, target != null && isLast(proxied) ? entry.direct() : null));
    }

    /** Behind the last interceptor is only the method, so the invocation need not be copied for each attempt. */
    private boolean isLast(ProxyMethodInvocation invocation) {
        if (invocation instanceof ReflectiveMethodInvocation && invocation.getProxy() instanceof Advised proxy) {
            if (proxy.getAdvisorCount() == 1) {
                return true;
            }
            Advisor[] advisors = proxy.getAdvisors();
            return advisors.length > 0 && equals(advisors[advisors.length - 1].getAdvice());
        }
        return false;
    }

    private static class ProxyCall extends MethodCall {

        private final ProxyMethodInvocation invocation;
        private final @Nullable DirectCall direct;

        ProxyCall(RetriedMethod plan, ProxyMethodInvocation invocation, @Nullable DirectCall direct) {
            super(plan);
            this.invocation = invocation;
            this.direct = direct;
        }

        @Override
        @Nullable
        Object proceed() throws Throwable {
            return direct != null
                    ? direct.on(target(), arguments())
                    : invocation.invocableClone().proceed();
        }

        @Override
        public MethodCall withLastArgument(Supplier<Object> fresh) {
            return new ProxyCall(method, invocation, null) {
                @Override
                @Nullable
                Object proceed() throws Throwable {
                    @Nullable Object[] arguments = arguments().clone();
                    arguments[arguments.length - 1] = fresh.get();
                    return invocation.invocableClone(arguments).proceed();
                }
            };
        }

        @Override
        public @Nullable Object[] arguments() {
            return invocation.getArguments();
        }

        @Override
        List<Advisor> advisors() {
            return invocation.getProxy() instanceof Advised proxy ? List.of(proxy.getAdvisors()) : List.of();
        }

        @Override
        public Object target() {
            Object target = invocation.getThis();
            return target != null ? target : invocation.getProxy();
        }
    }
}
