package dev.transientretry.internal.scope;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Looks up the handles through which a class updates its own fields without a lock. */
public final class Handles {

    private Handles() {}

    public static VarHandle field(MethodHandles.Lookup owner, String name, Class<?> type) {
        return field(owner, owner.lookupClass(), name, type);
    }

    public static VarHandle field(MethodHandles.Lookup lookup, Class<?> owner, String name, Class<?> type) {
        try {
            return lookup.findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException missing) {
            throw new LinkageError(name, missing);
        }
    }
}
