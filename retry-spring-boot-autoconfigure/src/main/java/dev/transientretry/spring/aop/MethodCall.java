package dev.transientretry.spring.aop;

import dev.transientretry.Task;
import dev.transientretry.internal.engine.Call;
import dev.transientretry.internal.engine.Operation;
import dev.transientretry.internal.engine.Reach;
import dev.transientretry.internal.fault.ApplicationCode;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;

/** One call of an annotated method, which came through a proxy or through woven code. */
public abstract class MethodCall implements Operation<@Nullable Object, Throwable> {

    final RetriedMethod method;
    private @Nullable Predicate<Call> store;
    private @Nullable Runnable rewind;
    private @Nullable Operation<@Nullable Object, Throwable> ahead;
    private @Nullable Executor executor;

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
    public abstract @Nullable Object target();

    /** Runs the method once. */
    abstract @Nullable Object proceed() throws Throwable;

    /** The advice of the proxy that the call came through, the outermost first. */
    List<Advisor> advisors() {
        return List.of();
    }

    /** Runs the method now, and keeps what it returns or throws for the first attempt. */
    public final void callAhead() {
        try {
            Object result = call();
            ahead = () -> result;
        } catch (Throwable failure) {
            ahead = () -> {
                throw failure;
            };
        }
    }

    @Override
    public final @Nullable Object call() throws Throwable {
        if (ahead != null) {
            Operation<@Nullable Object, Throwable> made = ahead;
            ahead = null;
            return made.call();
        }
        if (method.mayTakeBuffer) {
            rewindBuffers();
        }
        return proceed();
    }

    private void rewindBuffers() {
        rewind = rewind != null ? rewind : SpentArguments.rewinder(arguments());
        if (rewind != null) {
            rewind.run();
        }
    }

    @Override
    public final @Nullable String obstacle() {
        Class<?> spent = SpentArguments.heldBy(arguments(), ApplicationCode.of(owner()));
        return spent == null
                ? null
                : "an argument that holds a " + spent.getName() + ", which the attempt may have used up";
    }

    /** Copies would share a buffer's position. */
    @Override
    public final boolean canOverlap() {
        return rewind == null && obstacle() == null;
    }

    final void retryOn(Executor executor) {
        this.executor = executor;
    }

    @Override
    public final @Nullable Executor executor() {
        return executor;
    }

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
                        if (rewind != null) {
                            rewind.run();
                        }
                        return overload.invoke(MethodCall.this, failure);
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
