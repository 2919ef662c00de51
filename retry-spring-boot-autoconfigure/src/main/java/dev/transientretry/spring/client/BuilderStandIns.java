package dev.transientretry.spring.client;

import java.lang.reflect.Proxy;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Stands in for a client of Spring's, for its builder, and for all that is derived from them. An application sets a builder
 * up long after it was offered to the watchers, so the watching is added only as a client is built.
 *
 * @param build builds a watched client, and leaves the builder as it was
 */
public record BuilderStandIns<B, C>(Class<B> builder, Class<C> client, Function<C, B> mutate, Function<B, C> build) {

    /** The stand-in for a bean; null unless it is of Spring's own class, which nobody can inject it by. */
    public @Nullable Object watch(Object bean) {
        if (!bean.getClass().getName().startsWith(client.getPackageName() + ".Default")) {
            return null;
        } else if (client.isInstance(bean)) {
            return standIn(client, build.apply(mutate.apply(client.cast(bean))));
        }
        return builder.isInstance(bean) ? standIn(builder, bean) : null;
    }

    @SuppressWarnings("ReferenceEquality") // A builder's methods return the builder itself.
    private Object standIn(Class<?> type, Object target) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (method.getName().equals("build")) {
                return standIn(client, build.apply(builder.cast(target)));
            } else if (ReflectionUtils.isEqualsMethod(method) && arguments[0] == proxy) {
                return true;
            }
            Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
            return result == target
                    ? proxy
                    : result != null && builder.isInstance(result) ? standIn(builder, result) : result;
        });
    }
}
