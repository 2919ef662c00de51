package dev.transientretry.spring.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.transientretry.Attempt;
import dev.transientretry.Fault;
import dev.transientretry.Outcome;
import dev.transientretry.Verdict;
import dev.transientretry.internal.engine.Monitor;
import dev.transientretry.internal.engine.RetrySite;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The meters of one policy and method. */
final class SiteMeters implements Monitor {

    /** Past this many exception names, the rest share the tag {@code other}, which bounds the number of series. */
    private static final int MOST_EXCEPTIONS = 20;

    private static final String NONE = "none";
    private static final List<String> NUMBERS = List.of("1", "2", "3", "4", "5+");

    private record AttemptKey(String number, String outcome, String exception) {}

    private record CallKey(Outcome outcome, boolean fallback) {}

    private final MeterRegistry registry;
    private final Tags tags;
    private final List<RetrySite> sites = new CopyOnWriteArrayList<>();
    private final Set<String> exceptions = ConcurrentHashMap.newKeySet();
    private final Map<AttemptKey, Timer> attempts = new ConcurrentHashMap<>();
    private final Map<CallKey, Timer> calls = new ConcurrentHashMap<>();
    private final Timer firstAttempts;
    private final Timer firstSuccesses;
    private final Timer waits;
    private final Counter hedges;

    SiteMeters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
        this.firstAttempts = attemptTimer(new AttemptKey("1", "success", NONE));
        this.firstSuccesses = callTimer(new CallKey(Outcome.SUCCESS, false));
        this.waits = Timer.builder("transient.retry.waits")
                .description("Waits between attempts")
                .tags(tags)
                .register(registry);
        this.hedges = Counter.builder("transient.retry.hedges")
                .description("Further copies of slow attempts")
                .tags(tags)
                .register(registry);
        Gauge.builder(
                        "transient.retry.breaker.open",
                        () -> sites.stream()
                                .map(RetrySite::openBreakers)
                                .filter(Objects::nonNull)
                                .mapToDouble(List::size)
                                .reduce(Double::sum)
                                .orElse(Double.NaN))
                .description("Breakers that are open; NaN where there is no breaker")
                .tags(tags)
                .register(registry);
        Gauge.builder(
                        "transient.retry.waiting",
                        () -> sites.stream().mapToLong(RetrySite::waiting).sum())
                .description("Calls that are between two attempts")
                .tags(tags)
                .register(registry);
        Gauge.builder(
                        "transient.retry.budget.remaining",
                        () -> sites.stream()
                                .mapToDouble(RetrySite::budgetRemaining)
                                .min()
                                .orElse(Double.NaN))
                .description("Retries that the budget still allows; NaN where there is no budget")
                .tags(tags)
                .register(registry);
    }

    SiteMeters add(RetrySite site) {
        sites.add(site);
        return this;
    }

    @Override
    public boolean isTimed() {
        return true;
    }

    @Override
    public void onFirstSuccess(long nanos) {
        firstAttempts.record(nanos, NANOSECONDS);
        firstSuccesses.record(nanos, NANOSECONDS);
    }

    @Override
    public void onAttempt(AttemptEvent event) {
        Attempt attempt = event.attempt();
        String number = NUMBERS.get(Math.min(attempt.number(), NUMBERS.size()) - 1);
        AttemptKey key = new AttemptKey(
                number,
                event.verdict() == Verdict.DONE ? "success" : outcome(attempt.fault()),
                exception(attempt.failure()));
        attempts.computeIfAbsent(key, this::attemptTimer).record(event.duration());
    }

    @Override
    public void onHedge() {
        hedges.increment();
    }

    @Override
    public void onWaited(long nanos) {
        waits.record(nanos, NANOSECONDS);
    }

    @Override
    public void onEnd(EndEvent event) {
        calls.computeIfAbsent(new CallKey(event.outcome(), event.fallback()), this::callTimer)
                .record(event.duration());
    }

    private Timer attemptTimer(AttemptKey key) {
        return Timer.builder("transient.retry.attempts")
                .description("Attempts, the first included")
                .tags(tags.and("attempt", key.number(), "outcome", key.outcome(), "exception", key.exception()))
                .register(registry);
    }

    private Timer callTimer(CallKey key) {
        return Timer.builder("transient.retry.calls")
                .description("Calls, with all their attempts and waits")
                .tags(tags.and("outcome", key.outcome().label(), "fallback", String.valueOf(key.fallback())))
                .register(registry);
    }

    private static String outcome(@Nullable Fault fault) {
        if (fault == null) {
            return "success";
        }
        return fault.origin() == Fault.Origin.CANCELLATION
                ? "cancelled"
                : fault.isTransient() ? "transient" : "permanent";
    }

    private String exception(@Nullable Throwable failure) {
        if (failure == null) {
            return NONE;
        }
        Class<?> type = failure.getClass();
        String name = (type.getSimpleName().isEmpty() ? type.getSuperclass() : type).getSimpleName();
        if (!exceptions.contains(name) && exceptions.size() < MOST_EXCEPTIONS) {
            exceptions.add(name);
        }
        return exceptions.contains(name) ? name : "other";
    }
}
