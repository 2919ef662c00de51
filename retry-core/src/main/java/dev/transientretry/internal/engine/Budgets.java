package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNullElse;

import dev.transientretry.Budget;
import dev.transientretry.RetryClock;
import dev.transientretry.internal.scope.AttemptScope;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The retry budgets of one site: one for each host that has failed, and one for all other failures. A full budget is as good as
 * none, so a host's is kept only until it is full again.
 */
final class Budgets {

    /** The tokens that a call has taken from one budget, and those that it took from others before. */
    record Loan(
            TokenBucket bucket,
            @Nullable String host,
            int tokens,
            @Nullable Loan earlier) {}

    private final Budget size;
    private final RetryClock clock;
    private final TokenBucket general;
    private final ByHost<TokenBucket> hosts = new ByHost<>(TokenBucket::isFull);

    /** Successes that no watcher saw go to a host. Any host may have served them, so they earn for all. */
    private final LongAdder unplaced = new LongAdder();

    Budgets(Budget size, RetryClock clock) {
        this.size = size;
        this.clock = clock;
        this.general = new TokenBucket(size, clock, () -> 0);
    }

    boolean hasSize(Budget other) {
        return size.equals(other);
    }

    /** Takes a token for a retry. Returns all that the call then owes, or null if there was none to take. */
    @Nullable
    Loan borrow(@Nullable String host, @Nullable Loan soFar) {
        TokenBucket bucket = bucketOf(host);
        if (!bucket.take(0)) {
            return null;
        }
        return soFar != null && soFar.bucket().equals(bucket)
                ? new Loan(bucket, host, Math.min(soFar.tokens(), size.reserve()) + 1, soFar.earlier())
                : new Loan(bucket, host, 1, soFar);
    }

    /** Takes a token for good. It leaves the last tenth of the reserve, so that hedges cannot starve retries. */
    boolean spend(@Nullable String host) {
        return bucketOf(host).take(size.reserve() / 10);
    }

    /** A call ended well, in this attempt. */
    void reward(@Nullable AttemptScope attempt, @Nullable Loan loan) {
        for (Loan each = loan; each != null; each = each.earlier()) {
            each.bucket().giveBack(each.tokens());
            if (each.host() != null) {
                hosts.dropIfAsNew(each.host());
            }
        }
        general.earn();
        if (!hosts.isEmpty()) {
            rewardHosts(attempt == null ? List.of() : attempt.hosts());
        }
    }

    /** The tokens in the emptiest budget. */
    double remaining() {
        return hosts.all().mapToDouble(TokenBucket::remaining).reduce(general.remaining(), Math::min);
    }

    private void rewardHosts(List<String> served) {
        if (served.isEmpty()) {
            unplaced.increment();
        }
        for (String host : served) {
            TokenBucket bucket = hosts.find(host);
            if (bucket != null) {
                bucket.earn();
                hosts.dropIfAsNew(host);
            }
        }
    }

    private TokenBucket bucketOf(@Nullable String host) {
        return requireNonNullElse(
                host == null ? null : hosts.findOrMake(host, name -> new TokenBucket(size, clock, unplaced::sum)),
                general);
    }
}
