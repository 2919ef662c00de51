package dev.transientretry.spring.durable.replay;

import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.PostgreSqlJdbcCustomization;
import dev.transientretry.spring.durable.store.CallTable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells db-scheduler how to look for due calls. */
final class Polling extends DefaultJdbcCustomization {

    /** As a share of the threads. Waiting for more to come free would let a few hung calls slow all the others. */
    private static final double ONE_THREAD_FREE = Math.nextDown(1f);

    private static final int CALLS_PER_THREAD = 4;
    private static final String NOTHING = " and 1 = 0";

    private final Supplier<String> condition;

    private Polling(Supplier<String> condition) {
        super(false);
        this.condition = condition;
    }

    /** Takes the calls of all policies, in the order in which they came due. */
    static SchedulerBuilder forAll(SchedulerBuilder builder, ThreadPoolExecutor threads, CallTable table) {
        // No more calls are locked than can start: one in a queue sends no heartbeat, and would be run twice.
        return table.isPostgres()
                ? on(builder, threads)
                        .jdbcCustomization(new PostgreSqlJdbcCustomization(false, false))
                        .pollUsingLockAndFetch(ONE_THREAD_FREE, 1.0)
                : where(builder, threads, () -> "");
    }

    /** Takes only the calls of the policies that are named at each poll. */
    static SchedulerBuilder forSome(
            SchedulerBuilder builder, ThreadPoolExecutor threads, Supplier<List<String>> policies) {
        return where(builder, threads, () -> {
            // db-scheduler takes a condition as text, with no parameters.
            String names = policies.get().stream()
                    .filter(name -> name.indexOf('\\') < 0)
                    .map(name -> "'" + name.replace("'", "''") + "'")
                    .collect(Collectors.joining(", "));
            return names.isEmpty() ? NOTHING : " and dead = false and policy in (" + names + ")";
        });
    }

    /** Each such poll adds to the threads' queue, which would grow for as long as they all hang. */
    private static SchedulerBuilder where(
            SchedulerBuilder builder, ThreadPoolExecutor threads, Supplier<String> condition) {
        int longestQueue = 2 * CALLS_PER_THREAD * threads.getCorePoolSize();
        Polling polling =
                new Polling(() -> condition.get() + (threads.getQueue().size() > longestQueue ? NOTHING : ""));
        return on(builder, threads).jdbcCustomization(polling).pollUsingFetchAndLockOnExecute(1.0, CALLS_PER_THREAD);
    }

    private static SchedulerBuilder on(SchedulerBuilder builder, ThreadPoolExecutor threads) {
        return builder.threads(threads.getCorePoolSize()).executorService(threads);
    }

    @Override
    public String createSelectDueQuery(String table, int limit, String andCondition, boolean byPriority) {
        return super.createSelectDueQuery(table, limit, andCondition + condition.get(), byPriority);
    }

    /** H2 passes a {@code Timestamp} through local time, in which one hour of each year comes twice. */
    @Override
    public void setInstant(PreparedStatement statement, int index, @Nullable Instant value) throws SQLException {
        statement.setObject(
                index, value == null ? null : value.atOffset(ZoneOffset.UTC), Types.TIMESTAMP_WITH_TIMEZONE);
    }

    @Override
    public @Nullable Instant getInstant(ResultSet row, String column) throws SQLException {
        OffsetDateTime value = row.getObject(column, OffsetDateTime.class);
        return value == null ? null : value.toInstant();
    }
}
