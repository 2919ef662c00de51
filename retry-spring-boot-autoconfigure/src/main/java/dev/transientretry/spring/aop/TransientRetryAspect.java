package dev.transientretry.spring.aop;

import java.lang.reflect.Method;
import org.aspectj.lang.JoinPoint;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.aspectj.lang.reflect.MethodSignature;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.SpringProxy;

/**
 * The entry for calls that no proxy sees: private and static methods, and calls from the same object. It is for the
 * AspectJ weaver, must not be declared as a bean, and does nothing unless {@code transient-retry.mode} is
 * {@code aspectj}.
 *
 * <p>It advises the call and not the execution. A call on a proxy is left to the proxy's advisor, which stands outside
 * the transaction, and the proxy reaches the method by reflection or a handle, which is no join point. So no call is advised twice.
 */
@Aspect
public final class TransientRetryAspect {

    private static final String ANNOTATION = "@dev.transientretry.spring.TransientRetry";
    private static final String METHOD = ANNOTATION + " * *(..)";
    private static final String METHOD_OF_CLASS = "public !static * (" + ANNOTATION + " *).*(..)";

    private static final TransientRetryAspect INSTANCE = new TransientRetryAspect();

    /** For the weaver. */
    public TransientRetryAspect() {}

    /** For woven code. The AspectJ compiler would add this method, but the library is built with javac. */
    public static TransientRetryAspect aspectOf() {
        return INSTANCE;
    }

    /** For woven code. */
    public static boolean hasAspect() {
        return true;
    }

    /** Retries a call that is not on a proxy. */
    @Around("call(" + METHOD + ") || call(" + METHOD_OF_CLASS + ")")
    public @Nullable Object retry(ProceedingJoinPoint call) throws Throwable {
        Object target = call.getTarget();
        Method method = ((MethodSignature) call.getSignature()).getMethod();
        PlanCache.Entry entry = target instanceof SpringProxy
                ? null
                : WovenCalls.entry(method, target == null ? method.getDeclaringClass() : target.getClass());
        RetriedMethod plan = entry == null ? null : entry.plan();
        return entry == null || plan == null
                ? call.proceed()
                : plan.invoke(new WovenCall(plan, entry.direct(), target, call.getArgs()));
    }

    /** Leaves a trace in each annotated class, by which start-up knows that it was woven. */
    @Before("execution(" + METHOD + ") || execution(" + METHOD_OF_CLASS + ")")
    public void mark(JoinPoint.StaticPart method) {}

    /** A join point belongs to its thread, so attempts, which may run on others, call the method by its handle. */
    private static final class WovenCall extends MethodCall {

        private final DirectCall direct;
        private final @Nullable Object target;
        private final @Nullable Object[] arguments;

        WovenCall(RetriedMethod plan, DirectCall direct, @Nullable Object target, @Nullable Object[] arguments) {
            super(plan);
            this.direct = direct;
            this.target = target;
            this.arguments = arguments;
        }

        @Override
        @Nullable
        Object proceed() throws Throwable {
            return direct.on(target, arguments);
        }

        @Override
        public @Nullable Object[] arguments() {
            return arguments;
        }

        @Override
        public @Nullable Object target() {
            return target;
        }

        /** With no proxy in the way, the method's own propagation is not applied. */
        @Override
        public boolean joinsTransaction() {
            return true;
        }
    }
}
