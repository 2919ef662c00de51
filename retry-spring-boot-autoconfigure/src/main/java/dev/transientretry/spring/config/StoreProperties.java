package dev.transientretry.spring.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The keys under {@code transient-retry.store}.
 *
 * @param createTables Whether to create the table of durable calls when it is missing.
 * @param table The name of that table, with or without a schema.
 * @param dataSource The name of the DataSource bean. By default it is the only one, or the primary one.
 * @param threads The most stored calls that this node replays at once, but for one spare thread that keeps a slow policy from holding up the others.
 * @param pollInterval How often this node looks for calls that are due.
 * @param takeoverTime The longest that a call stays with a node that has died. It must be the same on all nodes.
 * @param countInterval How often this node counts the table, for the gauges and for max-stored.
 * @param maxPayload The largest arguments of one call, as JSON, that are stored.
 * @param shutdownTimeout How long a shutdown waits, in all, for running replays and for calls that may yet be stored.
 * @param unclaimedTime How long a due call that this node cannot run is left to other nodes, before it becomes a dead letter.
 */
public record StoreProperties(
        @DefaultValue("true") boolean createTables,
        @DefaultValue(DEFAULT_TABLE) String table,
        @Nullable String dataSource,
        @DefaultValue("8") int threads,
        @DefaultValue("1s") Duration pollInterval,
        @DefaultValue("1m") Duration takeoverTime,
        @DefaultValue("5s") Duration countInterval,
        @DefaultValue("256KB") DataSize maxPayload,
        @DefaultValue("10s") Duration shutdownTimeout,
        @DefaultValue("7d") Duration unclaimedTime) {

    /** The name that the table has in the script that creates it. */
    public static final String DEFAULT_TABLE = "transient_retry_calls";
}
