package dev.transientretry.internal.scope;

import org.jspecify.annotations.Nullable;

/** One run of a {@code Steps.once}, as its call remembers it. Thread-safe. */
public final class Step {

    /** How the work came out. It succeeded if there is neither a failure nor an error response. */
    public record End(@Nullable Object result, @Nullable Throwable failure, boolean succeeded) {}

    private final String name;
    private final AttemptScope scope;
    private final @Nullable StackTraceElement site;
    private volatile AttemptScope usedBy;
    private volatile @Nullable End end;

    /** A step that is about to run in its own scope, and that the application began at {@code site}. */
    public Step(String name, AttemptScope scope, @Nullable StackTraceElement site) {
        this.name = name;
        this.scope = scope;
        this.site = site;
        this.usedBy = scope.owner();
    }

    /** Its name, as evidence shows it. */
    public String title() {
        return "the step '" + name + "'";
    }

    /** What the work did, as far as watchers saw it. */
    public EffectLog log() {
        return scope.log();
    }

    public @Nullable StackTraceElement site() {
        return site;
    }

    /** Null while the work runs. */
    public @Nullable End end() {
        return end;
    }

    public void ended(End how) {
        // A transaction that ended within the work is the work's own affair.
        log().forgetTransactions();
        end = how;
    }

    /** Whether this attempt has run the step, or been given its result. */
    public boolean isUsedBy(AttemptScope attempt) {
        return usedBy.equals(attempt);
    }

    public void useIn(AttemptScope attempt) {
        usedBy = attempt;
    }
}
