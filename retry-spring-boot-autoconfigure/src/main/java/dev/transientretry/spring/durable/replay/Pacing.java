package dev.transientretry.spring.durable.replay;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Attempt;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.Decision;
import dev.transientretry.internal.engine.Operation;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.aop.RetriedMethod;
import dev.transientretry.spring.site.SiteRegistry;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The sites at which stored calls are judged: each method's own policy, with the limits and waits of its schedule. */
public final class Pacing implements AutoCloseable {

    /** It only stands in for the work, which is not run. The caller's transaction is no concern of the schedule. */
    private static final Operation<Boolean, RuntimeException> LATER = new Operation<>() {
        @Override
        public Boolean call() {
            return false;
        }

        @Override
        public boolean joinsTransaction() {
            return false;
        }
    };

    private record Paced(RetryPolicy own, RetryPolicy schedule, RetrySite site) {}

    private final SiteRegistry sites;
    private final RetryRuntime runtime;
    private final Map<RetriedMethod, Paced> byMethod = new ConcurrentHashMap<>();

    public Pacing(SiteRegistry sites, RetryRuntime application) {
        this.sites = sites;
        // A shutdown drains the application's runtime and so ends its waits, but a stored call's wait must stand.
        this.runtime = new RetryRuntime(null, application::captureContext);
    }

    /** What follows the attempt on which a call gave up in memory. */
    public Decision first(RetriedMethod method, Attempt last) {
        return site(method).newCall(LATER, null).adopt(last);
    }

    /** The method's site, under the policies now in effect. */
    @SuppressWarnings("ReferenceEquality") // A reload makes new policies.
    RetrySite site(RetriedMethod method) {
        RetryPolicy own = method.configured().site().policy();
        String name = method.configured().effective().durable().schedule();
        RetryPolicy schedule = requireNonNull(sites.policies().find(name), name).policy();
        Paced paced = byMethod.get(method);
        if (paced == null || paced.own() != own || paced.schedule() != schedule) {
            paced = new Paced(own, schedule, method.configured().site().under(combine(own, schedule), runtime));
            byMethod.put(method, paced);
        }
        return paced.site();
    }

    @Override
    public void close() {
        runtime.close();
    }

    private static RetryPolicy combine(RetryPolicy own, RetryPolicy schedule) {
        // The hard timeout bounded every attempt in memory, and a replay must not be left without a bound.
        Duration cut = Stream.concat(Stream.ofNullable(own.attemptTimeout()), Stream.ofNullable(own.hardTimeout()))
                .min(Comparator.naturalOrder())
                .orElse(null);
        return own.toBuilder()
                .pacedBy(schedule)
                .attemptTimeout(cut)
                // These two spare a struggling service by giving up, which here would make dead letters of an outage.
                .budget(null)
                .retryNested(true)
                // Nobody is waiting for a replay.
                .hedge(null)
                .build();
    }
}
