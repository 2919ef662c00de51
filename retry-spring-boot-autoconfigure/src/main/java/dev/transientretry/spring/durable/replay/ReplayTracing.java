package dev.transientretry.spring.durable.replay;

import dev.transientretry.internal.engine.Call;
import dev.transientretry.internal.engine.Decision;
import dev.transientretry.spring.durable.CallTraces;
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.durable.store.StoreLog;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;

/** The application's {@link CallTraces}, if it has one, kept from ever costing a call. */
public final class ReplayTracing {

    private final SingletonSupplier<Optional<CallTraces>> bean;
    private final StoreLog log;

    public ReplayTracing(ObjectProvider<CallTraces> beans, StoreLog log) {
        this.bean = SingletonSupplier.of(() -> Optional.ofNullable(beans.getIfUnique()));
        this.log = log;
    }

    public Map<String, String> capture() {
        try {
            return bean.obtain().map(CallTraces::capture).map(Map::copyOf).orElse(Map.of());
        } catch (RuntimeException failure) {
            ignore(failure);
            return Map.of();
        }
    }

    /** Makes the call's next attempt, exactly once, in a span if there can be one. */
    Decision inSpan(CallRecord stored, Call call, Supplier<Decision> replay) {
        SingletonSupplier<Decision> once = SingletonSupplier.of(replay);
        try {
            bean.obtain()
                    .ifPresent(traces -> traces.inSpan(
                            stored.trace(), stored.policy(), stored.address().shortName(), () -> {
                                once.obtain();
                                return call.lastAttempt();
                            }));
        } catch (RuntimeException failure) {
            ignore(failure);
        }
        return once.obtain();
    }

    private void ignore(RuntimeException failure) {
        log.warn("A stored call is not traced", StoreLog.summary(failure), failure);
    }
}
