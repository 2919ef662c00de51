package dev.transientretry.spring.actuate;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Outcome;
import dev.transientretry.internal.engine.Monitor;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.site.SiteMonitors;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Counts each site's calls, and remembers the latest give-ups. It keeps no exception, argument or result. */
final class CallHistory implements SiteMonitors {

    private static final int MOST_GIVE_UPS = 100;

    private final Map<RetrySite, Counts> counts = new ConcurrentHashMap<>();
    private final BlockingQueue<RetryReport.GiveUp> giveUps = new ArrayBlockingQueue<>(MOST_GIVE_UPS);

    @Override
    public Monitor monitor(RetrySite site) {
        return counts.computeIfAbsent(site, unused -> new Counts());
    }

    /** Newest first. */
    List<RetryReport.GiveUp> recentGiveUps() {
        List<RetryReport.GiveUp> recent = new ArrayList<>(giveUps);
        Collections.reverse(recent);
        return recent;
    }

    /** The site's calls by outcome. */
    Map<String, Long> calls(RetrySite site) {
        Map<String, Long> calls = new LinkedHashMap<>();
        requireNonNull(counts.get(site)).calls.forEach((outcome, count) -> calls.put(outcome.label(), count.sum()));
        calls.values().removeIf(count -> count == 0);
        return calls;
    }

    long retries(RetrySite site) {
        return requireNonNull(counts.get(site)).retries.sum();
    }

    private final class Counts implements Monitor {

        private final Map<Outcome, LongAdder> calls = new EnumMap<>(Outcome.class);
        private final LongAdder firstSuccesses = new LongAdder();
        private final LongAdder retries = new LongAdder();

        Counts() {
            Stream.of(Outcome.values())
                    .forEach(outcome ->
                            calls.put(outcome, outcome == Outcome.SUCCESS ? firstSuccesses : new LongAdder()));
        }

        @Override
        public boolean isTimed() {
            return true;
        }

        @Override
        public void onFirstSuccess(long nanos) {
            firstSuccesses.increment();
        }

        @Override
        public void onAttempt(AttemptEvent event) {
            retries.add(event.attempt().number() > 1 ? 1 : 0);
        }

        @Override
        public void onEnd(EndEvent event) {
            requireNonNull(calls.get(event.outcome())).increment();
            if (event.outcome().isGiveUp() || event.outcome() == Outcome.STORED) {
                RetryReport.GiveUp giveUp = new RetryReport.GiveUp(
                        Instant.now().toString(),
                        event.policy(),
                        event.method(),
                        event.outcome().label(),
                        event.last().number(),
                        event.last().summary(),
                        event.evidence(),
                        event.fallback());
                while (!giveUps.offer(giveUp)) {
                    giveUps.poll();
                }
            }
        }
    }
}
