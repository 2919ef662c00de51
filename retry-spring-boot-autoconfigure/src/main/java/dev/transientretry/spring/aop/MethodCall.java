package dev.transientretry.spring.aop;

import dev.transientretry.Task;
import dev.transientretry.internal.engine.Call;
import dev.transientretry.internal.engine.Operation;
import dev.transientretry.internal.engine.Reach;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call of an annotated method, which came through a proxy or through woven code. */
public abstract class MethodCall implements Operation<@Nullable Object, Throwable> {

    final RetriedMethod method;
    private @Nullable Predicate<Call> store;

    MethodCall(RetriedMethod method) {
        this.method = method;
    }

    /** The method that is called. */
    public final AnnotatedMethod method() {
        return method.annotated();
    }

    /** The caller's arguments, which must not be changed. */
    public abstract @Nullable Object[] arguments();

    /** This call, with a fresh last argument for each attempt, as a coroutine's continuation has to be. */
    public MethodCall withLastArgument(Supplier<Object> last) {
        throw new UnsupportedOperationException("Only a proxy can replace an argument");
    }

    /** The bean; null for a static method. */
    abstract @Nullable Object target();

    final void storeWith(Predicate<Call> store) {
        this.store = store;
    }

    @Override
    public final boolean store(Call call) {
        return store != null && store.test(call);
    }

    @Override
    public final @Nullable Task<?, ?> fallback(@Nullable Throwable failure) {
        Fallbacks.Overload overload = method.fallbacks.choose(failure);
        return overload == null
                ? null
                : new Operation<@Nullable Object, Throwable>() {
                    @Override
                    public @Nullable Object call() throws Throwable {
                        return overload.invoke(target(), arguments(), failure);
                    }
                };
    }

    @Override
    public final Class<?> owner() {
        return method.annotated().owner();
    }

    @Override
    public final Reach reach() {
        return method.reach(target());
    }

    @Override
    public boolean joinsTransaction() {
        return !method.leavesCallersTransaction;
    }
}
