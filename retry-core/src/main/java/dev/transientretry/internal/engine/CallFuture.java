package dev.transientretry.internal.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The future that a caller holds. However it is completed, as by a cancel or by {@code orTimeout}, nobody waits any
 * more, and the call is told so. A dependent stage would do the same, for 80 bytes more in each waiting call.
 */
final class CallFuture extends CompletableFuture<@Nullable Object> {
    /** Dropped at the end, since a completed future may be kept for long, as in a cache. */
    private @Nullable AsyncDriver call;

    CallFuture(AsyncDriver call) {
        this.call = call;
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
        return ended(super.cancel(mayInterrupt));
    }

    @Override
    public boolean complete(@Nullable Object value) {
        return ended(super.complete(value));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return ended(super.completeExceptionally(failure));
    }

    @Override
    public CompletableFuture<@Nullable Object> completeAsync(Supplier<?> supplier, Executor executor) {
        CompletableFuture<?> unused = handle((value, failure) -> ended(true));
        return super.completeAsync(supplier, executor);
    }

    @Override
    public void obtrudeValue(@Nullable Object value) {
        super.obtrudeValue(value);
        ended(true);
    }

    @Override
    public void obtrudeException(Throwable failure) {
        super.obtrudeException(failure);
        ended(true);
    }

    private boolean ended(boolean outcome) {
        AsyncDriver running = call;
        call = null;
        if (running != null) {
            running.cancel();
        }
        return outcome;
    }
}
