package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryListener;
import dev.transientretry.RetryListener.AttemptEvent;
import dev.transientretry.RetryListener.EndEvent;
import dev.transientretry.RetryPolicy;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells a policy's listeners what happens, and keeps their failures away from the call. */
final class Listeners {

    private final RetryListener[] all;
    private final RetryListener[] plain;
    private final Monitor[] timed;

    private final @Nullable Runnable lastHook;

    Listeners(RetryPolicy policy) {
        List<RetryListener> listeners = policy.listeners();
        this.lastHook = policy.last();
        this.all = listeners.toArray(RetryListener[]::new);
        this.plain =
                listeners.stream().filter(each -> !(each instanceof Monitor)).toArray(RetryListener[]::new);
        this.timed = listeners.stream()
                .filter(each -> each instanceof Monitor monitor && monitor.isTimed())
                .toArray(Monitor[]::new);
    }

    /** Whether even a call whose first attempt succeeds has to be announced with events. */
    boolean hearOfFirstSuccess() {
        return plain.length > 0 || lastHook != null;
    }

    boolean needTime() {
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

    void hedged() {
        tell(timed, Monitor::onHedge);
    }

    void attempted(Call call, Decision decision, long now) {
        RetryListener[] told = decision.succeededAtOnce() ? plain : all;
        if (told.length > 0) {
            AttemptEvent event = new AttemptEvent(
                    call.policy().name(),
                    call.plan.site.method(),
                    call.lastAttempt(),
                    Duration.ofNanos(call.time.sinceStep(now)),
                    decision.verdict(),
                    Duration.ofNanos(decision.waitNanos()));
            tell(told, listener -> listener.onAttempt(event));
        }
    }

    void ended(Call call, Decision decision, boolean fallback) {
        RetryListener[] told = decision.succeededAtOnce() ? plain : all;
        if (told.length > 0) {
            EndEvent event = new EndEvent(
                    call.policy().name(),
                    call.plan.site.method(),
                    call.lastAttempt(),
                    Duration.ofNanos(call.time.sinceStart(call.plan.now())),
                    requireNonNull(decision.outcome()),
                    fallback,
                    decision.isUnsafe() ? call.lastFinding().hazard() : null);
            tell(told, listener -> listener.onEnd(event));
        }
        if (lastHook != null) {
            tell(new Runnable[] {lastHook}, Runnable::run);
        }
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
