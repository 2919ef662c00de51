package dev.transientretry.internal.engine;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * State that is kept for each host, up to a limit.
 *
 * @param <T> the state
 */
final class ByHost<T> {

    static final int MOST_HOSTS = 200;

    private final Map<String, T> known = new ConcurrentHashMap<>();
    private final Predicate<T> isAsNew;

    /** State that {@code isAsNew} may be dropped to make room. */
    ByHost(Predicate<T> isAsNew) {
        this.isAsNew = isAsNew;
    }

    @Nullable
    T find(String host) {
        return known.get(host);
    }

    /** Null if there is no room for another host. */
    @Nullable
    T findOrMake(String host, Function<String, T> maker) {
        T found = known.get(host);
        return found != null ? found : add(host, maker);
    }

    void dropIfAsNew(String host) {
        known.computeIfPresent(host, (name, state) -> isAsNew.test(state) ? null : state);
    }

    boolean isEmpty() {
        return known.isEmpty();
    }

    Stream<T> all() {
        return known.values().stream();
    }

    private synchronized @Nullable T add(String host, Function<String, T> maker) {
        if (known.size() >= MOST_HOSTS) {
            known.values().removeIf(isAsNew);
        }
        return known.size() < MOST_HOSTS ? known.computeIfAbsent(host, maker) : known.get(host);
    }
}
