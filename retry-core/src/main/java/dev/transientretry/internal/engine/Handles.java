package dev.transientretry.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Looks up the handles through which a class updates its own fields without a lock. */
final class Handles {

    private Handles() {}

    static VarHandle field(MethodHandles.Lookup owner, String name, Class<?> type) {
        return field(owner, owner.lookupClass(), name, type);
    }

    static VarHandle field(MethodHandles.Lookup lookup, Class<?> owner, String name, Class<?> type) {
        try {
            return lookup.findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException missing) {
            throw new LinkageError(name, missing);
        }
    }
}
