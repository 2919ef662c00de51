package dev.transientretry.spring.client.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Stands in for a connection or a statement. All else, result sets included, is the driver's own. */
abstract class JdbcProxy implements InvocationHandler {

    private static final @Nullable Object[] NO_ARGUMENTS = {};

    private final Object target;

    JdbcProxy(Object target) {
        this.target = target;
    }

    /** What the object stands in for, or else the object. */
    static @Nullable Object targetOf(@Nullable Object object) {
        return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof JdbcProxy handler
                ? handler.target
                : object;
    }

    /** Watches one call of the proxy, which {@link #forward} carries out. */
    abstract @Nullable Object watch(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable;

    /** Hears of each failure of the target. */
    abstract void failed(Throwable failure);

    final <T> T as(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(JdbcProxy.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    @Override
    public final @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
            throws Throwable {
        @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
        return ReflectionUtils.isEqualsMethod(method)
                ? target.equals(targetOf(arguments[0]))
                : watch(proxy, method, arguments);
    }

    final @Nullable Object forward(Method method, @Nullable Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            failed(thrown.getTargetException());
            throw thrown.getTargetException();
        }
    }
}
