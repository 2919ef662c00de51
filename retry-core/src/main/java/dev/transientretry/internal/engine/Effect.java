package dev.transientretry.internal.engine;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Evidence that running an attempt again could repeat something. Thread-safe. */
public final class Effect {

    private final String description;
    private final List<EffectLog> marked;
    private final AtomicBoolean retracted = new AtomicBoolean();

    Effect(String description, List<EffectLog> marked) {
        this.description = description;
        this.marked = marked;
        marked.forEach(traces -> traces.countEffect(description, 1));
    }

    /** Whether a retry has overtaken one of the attempts that it counts against. */
    boolean comesTooLate() {
        return marked.stream().anyMatch(EffectLog::isOvertaken);
    }

    /** Withdraws the evidence, once it is certain that nothing happened. A second call does nothing. */
    public void retract() {
        if (retracted.compareAndSet(false, true)) {
            marked.forEach(traces -> traces.countEffect(description, -1));
        }
    }
}
