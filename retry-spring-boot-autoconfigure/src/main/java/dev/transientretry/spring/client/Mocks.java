package dev.transientretry.spring.client;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Recognises the mocks and spies of an application's tests, which must be left as they are. */
public final class Mocks {

    private static final @Nullable Method IS_MOCK =
            ClassUtils.isPresent("org.mockito.Mockito", Mocks.class.getClassLoader())
                    ? ClassUtils.getMethod(
                            ClassUtils.resolveClassName("org.mockito.Mockito", Mocks.class.getClassLoader()),
                            "mockingDetails",
                            Object.class)
                    : null;

    private Mocks() {}

    /** Whether Mockito made the object, as a mock or as a spy. */
    public static boolean isMockOrSpy(Object object) {
        return ask(object, "isMock");
    }

    /** Whether Mockito made the object, and it runs none of its class's code. */
    public static boolean isMock(Object object) {
        return isMockOrSpy(object) && !ask(object, "isSpy");
    }

    private static boolean ask(Object object, String question) {
        return IS_MOCK != null
                && Boolean.TRUE.equals(ReflectionUtils.invokeMethod(
                        ClassUtils.getMethod(IS_MOCK.getReturnType(), question),
                        ReflectionUtils.invokeMethod(IS_MOCK, null, object)));
    }
}
