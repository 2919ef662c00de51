package dev.transientretry.spring.durable.store;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.durable.StoredCalls.Counts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/**
 * The numbers of each policy's calls, kept in memory so that neither storing a call nor a scrape has to count rows. They
 * follow this node's changes at once, and those of other nodes at each recount.
 */
public final class Backlog {

    /** What publishes the numbers. */
    @FunctionalInterface
    public interface Watcher {
        /** Called once for each policy. */
        void watch(String policy, Tally tally);
    }

    /** The numbers of one policy. */
    public static final class Tally {

        /** The replays that this node is running.*/
        public final AtomicInteger replaying = new AtomicInteger();

        private long stored;
        private long dead;
        private long reserved;
        private long dropped;

        /** The sums of this node's changes, by which a recount keeps those that it was too early to see. */
        private Counts changes = new Counts(0, 0);

        public synchronized long stored() {
            return Math.max(0, stored);
        }

        public synchronized long dead() {
            return Math.max(0, dead);
        }

        public synchronized long dropped() {
            return dropped;
        }

        /** Holds a place for a call until its transaction ends; false if the backlog is full. */
        public synchronized boolean reserve(int limit) {
            boolean room = stored() + dead() + reserved < limit;
            reserved += room ? 1 : 0;
            return room;
        }

        /** Gives up the place, if one was held, in the same step as the call is counted. */
        public synchronized void settle(boolean held, int storedCalls, int deadLetters) {
            reserved -= held ? 1 : 0;
            add(storedCalls, deadLetters);
        }

        public synchronized void add(int storedCalls, int deadLetters) {
            stored += storedCalls;
            dead += deadLetters;
            changes = new Counts(changes.stored() + storedCalls, changes.dead() + deadLetters);
        }

        public synchronized void countDrop() {
            dropped++;
        }

        private synchronized Counts changes() {
            return changes;
        }

        private synchronized void correct(Counts counted, Counts changesBefore) {
            stored = counted.stored() + changes.stored() - changesBefore.stored();
            dead = counted.dead() + changes.dead() - changesBefore.dead();
        }
    }

    private static final Counts NONE = new Counts(0, 0);

    private final Map<String, Tally> tallies = new ConcurrentHashMap<>();
    private final Lock counting = new ReentrantLock();
    private final Watcher watcher;

    public Backlog(Watcher watcher) {
        this.watcher = watcher;
    }

    public Tally of(String policy) {
        Tally known = tallies.get(policy);
        if (known != null) {
            return known;
        }
        Tally fresh = new Tally();
        if (tallies.putIfAbsent(policy, fresh) == null) {
            watcher.watch(policy, fresh);
        }
        return requireNonNull(tallies.get(policy));
    }

    /** While some policy holds half of this node's replay threads or more, the other policies that have calls. */
    public List<String> crowdedOut(int threads) {
        Predicate<Tally> crowds = tally -> 2 * tally.replaying.get() >= threads;
        return tallies.values().stream().noneMatch(crowds)
                ? List.of()
                : tallies.entrySet().stream()
                        .filter(each ->
                                !crowds.test(each.getValue()) && each.getValue().stored() > 0)
                        .map(Map.Entry::getKey)
                        .toList();
    }

    public void recount(CallTable table) {
        counting.lock();
        try {
            Map<String, Counts> before = new HashMap<>();
            Map<String, Counts> counted = table.database().run(connection -> {
                tallies.forEach((policy, tally) -> before.put(policy, tally.changes()));
                return table.counts(connection);
            });
            counted.keySet().forEach(this::of);
            tallies.forEach((policy, tally) ->
                    tally.correct(counted.getOrDefault(policy, NONE), before.getOrDefault(policy, NONE)));
        } finally {
            counting.unlock();
        }
    }
}
