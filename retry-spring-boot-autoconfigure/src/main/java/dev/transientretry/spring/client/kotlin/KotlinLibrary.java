package dev.transientretry.spring.client.kotlin;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Found through {@link java.util.ServiceLoader}. */
public final class KotlinLibrary extends Library {

    public KotlinLibrary() {
        super("kotlin", "kotlin.Result");
    }

    /** In bytecode a failed Result is a Result.Failure, which is boxed in a Result wherever the type is generic. */
    @Override
    public FaultReader faultReader() {
        return new FaultReader() {
            @Override
            public List<Class<?>> types() {
                return List.of(kotlin.Result.class, kotlin.Result.Failure.class);
            }

            @Override
            public @Nullable Throwable failureIn(Object result) {
                Object held = result instanceof kotlin.Result
                        ? ReflectionUtils.invokeMethod(ClassUtils.getMethod(kotlin.Result.class, "unbox-impl"), result)
                        : result;
                return held instanceof kotlin.Result.Failure failed ? failed.exception : null;
            }
        };
    }
}
