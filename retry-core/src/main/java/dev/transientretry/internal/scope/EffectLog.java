package dev.transientretry.internal.scope;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The effects that stand against one attempt or step. Its size is bounded however long that runs. Thread-safe. */
public final class EffectLog {

    /**
     * One kind of effect.
     *
     * @param status the HTTP error that answered it, which a policy may take for a refusal; else 0
     */
    public record Entry(String description, int status) {}

    static final int MOST_KEPT = 64;

    private static final Entry OTHER_EFFECTS = new Entry("an effect", 0);

    /** How many effects of a kind stand. */
    private static final class Count {
        final Entry entry;
        int effects;

        Count(Entry entry) {
            this.entry = entry;
        }
    }

    /** Nearly always one or none, for which a search is quicker than a hash. */
    private final List<Count> counts = new ArrayList<>(1);

    private final FailureNotes failures = new FailureNotes();

    /** What may withdraw an effect if it is given a moment; each takes a deadline on {@link System#nanoTime}. */
    private final Set<LongConsumer> ending = new HashSet<>(0);

    /** Written under the lock that counts effects, and read after counting, so an effect is either seen by the decision or refused. */
    private volatile boolean closed;

    private volatile boolean rolledBack;
    private volatile boolean commitInDoubt;
    private volatile boolean keyed;

    EffectLog() {}

    /** What is known of the failures that arose in the same attempt. */
    public FailureNotes failures() {
        return failures;
    }

    /** A closed log refuses new effects: its attempt timed out and is being retried, while its work may still run. */
    public synchronized void setClosed(boolean closed) {
        this.closed = closed;
    }

    public boolean isClosed() {
        return closed;
    }

    public synchronized void count(Entry entry, int change) {
        Count count = find(entry);
        Entry kind = count != null || (change > 0 && counts.size() < MOST_KEPT) ? entry : OTHER_EFFECTS;
        count = count != null ? count : find(kind);
        if (count == null) {
            count = new Count(kind);
            counts.add(count);
        }
        count.effects += change;
        if (count.effects == 0) {
            counts.remove(count);
        }
    }

    /** The description of the first effect that stands, given which statuses are refusals; null if none does. */
    public @Nullable String evidence(IntPredicate isRefusal) {
        List<LongConsumer> awaited;
        synchronized (this) {
            awaited = List.copyOf(ending);
        }
        long deadline = awaited.isEmpty() ? 0 : System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(200);
        awaited.forEach(each -> each.accept(deadline));
        synchronized (this) {
            return counts.stream()
                    .map(count -> count.entry)
                    .filter(entry -> entry.status() == 0 || !isRefusal.test(entry.status()))
                    .map(Entry::description)
                    .findFirst()
                    .orElse(null);
        }
    }

    /** Adds or removes something that {@link #evidence} gives a moment to end. */
    public synchronized void setEnding(LongConsumer awaitEnd, boolean present) {
        boolean unused = present ? ending.add(awaitEnd) : ending.remove(awaitEnd);
    }

    /** Notes what became of the transaction that some of its effects are in. */
    public void setTransaction(boolean wasRolledBack, boolean isInDoubt) {
        rolledBack |= wasRolledBack;
        commitInDoubt = isInDoubt;
    }

    public boolean wasRolledBack() {
        return rolledBack;
    }

    public boolean isCommitInDoubt() {
        return commitInDoubt;
    }

    /** Whether an effect was left out because it carried the call's key. */
    public boolean sawKey() {
        return keyed;
    }

    void noteKey() {
        keyed = true;
    }

    void forgetTransactions() {
        rolledBack = false;
        commitInDoubt = false;
    }

    private @Nullable Count find(Entry entry) {
        for (int i = 0; i < counts.size(); i++) {
            if (counts.get(i).entry.equals(entry)) {
                return counts.get(i);
            }
        }
        return null;
    }
}
