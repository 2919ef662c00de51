package dev.transientretry.spring.durable.boot;

import dev.transientretry.spring.durable.store.Backlog;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;

/** Publishes the numbers of each policy's calls. A scrape reads memory, never the database. */
final class StoreMeters implements Backlog.Watcher {

    private final ObjectProvider<MeterRegistry> registries;

    StoreMeters(ObjectProvider<MeterRegistry> registries) {
        this.registries = registries;
    }

    @Override
    public void watch(String policy, Backlog.Tally tally) {
        registries.ifUnique(registry -> {
            Gauge.builder("transient.retry.stored", tally, Backlog.Tally::stored)
                    .description("Calls that wait in the database, on all nodes")
                    .tag("policy", policy)
                    .register(registry);
            Gauge.builder("transient.retry.dead.letters", tally, Backlog.Tally::dead)
                    .description("Stored calls that were given up on, on all nodes")
                    .tag("policy", policy)
                    .register(registry);
            FunctionCounter.builder("transient.retry.dropped", tally, Backlog.Tally::dropped)
                    .description("Stored calls that this node deleted to make room for newer ones")
                    .tag("policy", policy)
                    .register(registry);
        });
    }
}
