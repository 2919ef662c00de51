package dev.transientretry.spring.durable.store;

import dev.transientretry.spring.config.Parsers;
import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.config.StoreProperties;
import dev.transientretry.spring.config.Values;
import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Reads the keys under {@code transient-retry.store}. */
public final class StoreSettings {

    static final String DEFAULT_TABLE = "transient_retry_calls";

    private static final DataSize LARGEST_PAYLOAD = DataSize.ofMegabytes(16);

    private StoreSettings() {}

    /** Where a value is bad, it is reported and its default stands in. */
    public static StoreProperties read(Settings settings, Mistakes mistakes) {
        Values values = settings.global(mistakes);
        return new StoreProperties(
                values.get("store.create-tables", Parsers::flag, true),
                values.get("store.table", StoreSettings::table, DEFAULT_TABLE),
                values.find("store.data-source", name -> name),
                values.get("store.threads", Parsers::positive, 8),
                values.get("store.poll-interval", atLeast(10), Duration.ofSeconds(1)),
                values.get("store.takeover-time", atLeast(1000), Duration.ofMinutes(1)),
                values.get("store.count-interval", atLeast(10), Duration.ofSeconds(5)),
                values.get("store.max-payload", StoreSettings::size, DataSize.ofKilobytes(256)),
                values.get("store.shutdown-timeout", atLeast(0), Duration.ofSeconds(10)));
    }

    /** The name becomes part of SQL. Its length leaves room for the suffixes of the indexes in PostgreSQL's 63. */
    private static String table(String name) {
        if (!name.matches("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,55}")) {
            throw new BadValue(
                    "'" + name + "' is not a plain table name",
                    "Use up to 56 letters, digits and underscores, with or without a schema and a dot in front.");
        }
        return name;
    }

    private static Function<String, @Nullable Duration> atLeast(long millis) {
        return text -> {
            Duration value = Parsers.duration(text);
            if (value == null || value.compareTo(Duration.ofMillis(millis)) < 0 || value.toDays() >= 1) {
                throw new BadValue(
                        "'" + text + "' is out of range", "Use " + millis + "ms or more, and less than a day.");
            }
            return value;
        };
    }

    private static DataSize size(String text) {
        DataSize size = text.matches("[0-9]{1,9} ?[KM]?B") ? DataSize.parse(text) : DataSize.ofBytes(0);
        if (size.toBytes() == 0 || size.compareTo(LARGEST_PAYLOAD) > 0) {
            throw new BadValue(
                    "'" + text + "' is not a size from 1B to 16MB",
                    "Write a whole number and B, KB or MB, such as 512KB.");
        }
        return size;
    }
}
