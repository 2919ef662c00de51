package dev.transientretry.spring.durable.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** How the supported databases differ. */
public enum Dialect {
    POSTGRES,
    H2,
    MYSQL;

    /** Null for a database that is not supported. */
    static @Nullable Dialect of(String product) {
        return switch (product) {
            case "PostgreSQL" -> POSTGRES;
            case "H2" -> H2;
            case "MySQL", "MariaDB" -> MYSQL;
            default -> null;
        };
    }

    /** The end of a query that wants only so many rows. */
    public String limit(int rows) {
        return this == MYSQL ? " limit " + rows : " fetch first " + rows + " rows only";
    }

    /** The time as a parameter. A {@code Timestamp} would pass through local time, in which one hour of each year comes twice. */
    public Object parameter(Instant time) {
        OffsetDateTime utc = time.truncatedTo(ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
        return this == MYSQL ? utc.toLocalDateTime() : utc;
    }

    public @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        if (this == MYSQL) {
            LocalDateTime time = row.getObject(column, LocalDateTime.class);
            return time == null ? null : time.toInstant(ZoneOffset.UTC);
        }
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }

    String script() {
        return this == MYSQL ? "schema-mysql.sql" : "schema.sql";
    }
}
