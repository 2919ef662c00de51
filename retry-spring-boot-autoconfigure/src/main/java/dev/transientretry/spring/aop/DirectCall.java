package dev.transientretry.spring.aop;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Calls a method on a bean with no advice in between. Spring does that by reflection, which wraps each failure in a new exception
 * and so costs more than all the rest of a retry.
 */
final class DirectCall {

    private final MethodHandle handle;

    DirectCall(Method method) {
        ReflectionUtils.makeAccessible(method);
        try {
            MethodHandle own = MethodHandles.lookup().unreflect(method).asFixedArity();
            this.handle = (Modifier.isStatic(method.getModifiers())
                            ? MethodHandles.dropArguments(own, 0, Object.class)
                            : own)
                    .asSpreader(Object[].class, method.getParameterCount())
                    .asType(MethodType.genericMethodType(1, true));
        } catch (IllegalAccessException refused) {
            throw new IllegalStateException(refused);
        }
    }

    /** The target is null for a static method. */
    @Nullable
    Object on(@Nullable Object target, @Nullable Object[] arguments) throws Throwable {
        return handle.invokeExact(target, arguments);
    }
}
