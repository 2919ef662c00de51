package dev.transientretry.internal.engine;

import dev.transientretry.Outcome;
import dev.transientretry.RetryListener;
import dev.transientretry.RetryListener.AttemptEvent;
import dev.transientretry.RetryListener.EndEvent;
import java.util.List;
import java.util.function.Consumer;

/** Tells a policy's listeners what happens, and keeps their failures away from the call. */
final class Listeners {

    private final RetryListener[] all;
    private final RetryListener[] plain;
    private final Monitor[] timed;

    Listeners(List<RetryListener> listeners) {
        this.all = listeners.toArray(RetryListener[]::new);
        this.plain =
                listeners.stream().filter(each -> !(each instanceof Monitor)).toArray(RetryListener[]::new);
        this.timed = listeners.stream()
                .filter(each -> each instanceof Monitor monitor && monitor.isTimed())
                .toArray(Monitor[]::new);
    }

    /** Whether events must be made. */
    boolean listens(boolean firstSuccess) {
        return (firstSuccess ? plain : all).length > 0;
    }

    boolean needsTime() {
        return plain.length > 0 || timed.length > 0;
    }

    void firstSuccess(long nanos) {
        for (Monitor monitor : timed) {
            try {
                monitor.onFirstSuccess(nanos);
            } catch (Throwable failure) {
                RetryLog.ignored(monitor, failure);
            }
        }
    }

    void waited(long nanos) {
        tell(timed, monitor -> monitor.onWaited(nanos));
    }

    void attempt(AttemptEvent event, boolean firstSuccess, boolean blind) {
        tell(firstSuccess ? plain : all, listener -> {
            listener.onAttempt(event);
            if (blind && listener instanceof Monitor monitor) {
                monitor.onBlindRetry(event);
            }
        });
    }

    void end(EndEvent event) {
        tell(event.outcome() == Outcome.SUCCESS ? plain : all, listener -> listener.onEnd(event));
    }

    private static <L> void tell(L[] listeners, Consumer<L> news) {
        for (L listener : listeners) {
            try {
                news.accept(listener);
            } catch (Throwable failure) {
                RetryLog.ignored(listener, failure);
            }
        }
    }
}
