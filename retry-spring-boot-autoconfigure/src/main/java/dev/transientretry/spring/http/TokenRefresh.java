package dev.transientretry.spring.http;

import dev.transientretry.spi.AttemptBinding;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Makes one refresh serve a burst of 401s. A request notes the round before it is sent. The first 401 of a round
 * starts the refresh, and the others wait for it, however late they come. Thread-safe.
 */
final class TokenRefresh {

    private volatile Round current = new Round();

    Round round() {
        return current;
    }

    /** The life of one token. */
    final class Round {

        private final AtomicBoolean started = new AtomicBoolean();
        private final CompletableFuture<@Nullable Void> refreshed = new CompletableFuture<>();

        /** Starts the refresh, unless another request has. The starter must see that {@link #end} is called. */
        CompletableFuture<@Nullable Void> refresh(Runnable starter) {
            if (started.compareAndSet(false, true)) {
                // The refresh belongs to no one call, and its POST is no reason not to retry the call that began it.
                AttemptBinding.run(null, starter);
            }
            return refreshed.copy();
        }

        void end(@Nullable Throwable failure) {
            current = new Round();
            if (failure == null) {
                refreshed.complete(null);
            } else {
                refreshed.completeExceptionally(failure);
            }
        }
    }
}
