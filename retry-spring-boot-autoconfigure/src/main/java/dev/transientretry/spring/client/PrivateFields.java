package dev.transientretry.spring.client;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Reads what Spring's HTTP classes hold and do not publish. Every caller keeps its evidence if a read fails. */
public final class PrivateFields {

    private PrivateFields() {}

    /** Null if the object's class has no such field, as in another version of Spring, or will not open it. */
    public static @Nullable Object read(Object owner, String name) {
        Field field = ReflectionUtils.findField(owner.getClass(), name);
        return field != null && field.trySetAccessible() ? ReflectionUtils.getField(field, owner) : null;
    }
}
