package dev.transientretry.spring.durable.replay;

import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.jdbc.JdbcTaskRepositoryContext;
import com.github.kagkarlsson.scheduler.task.Execution;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.Dialect;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells db-scheduler how to look for due calls. It takes a condition as text, with no parameters. */
final class Polling extends DefaultJdbcCustomization {

    /** As a share of the threads. Waiting for more to come free would let a few hung calls slow all the others. */
    private static final double ONE_THREAD_FREE = Math.nextDown(1f);

    private static final int CALLS_PER_THREAD = 4;
    private static final String NOTHING = " and 1 = 0";

    private final Dialect dialect;
    private final Supplier<String> condition;

    private Polling(Dialect dialect, Supplier<String> condition) {
        super(false);
        this.dialect = dialect;
        this.condition = condition;
    }

    /** Takes the calls that meet the condition, in the order in which they came due. */
    static SchedulerBuilder on(
            SchedulerBuilder builder, ThreadPoolExecutor threads, Dialect dialect, Supplier<String> condition) {
        builder.threads(threads.getCorePoolSize()).executorService(threads);
        if (dialect == Dialect.POSTGRES) {
            // No more calls are locked than can start: one in a queue sends no heartbeat, and would be run twice.
            return builder.jdbcCustomization(new Polling(dialect, condition))
                    .pollUsingLockAndFetch(ONE_THREAD_FREE, 1.0);
        }
        // Each such poll adds to the threads' queue, which would grow for as long as they all hang.
        int longestQueue = 2 * CALLS_PER_THREAD * threads.getCorePoolSize();
        return builder.jdbcCustomization(new Polling(
                        dialect, () -> condition.get() + (threads.getQueue().size() > longestQueue ? NOTHING : "")))
                .pollUsingFetchAndLockOnExecute(1.0, CALLS_PER_THREAD);
    }

    /** The condition for the calls of these policies. */
    static String ofPolicies(List<String> policies) {
        String names = policies.stream()
                .filter(name -> name.indexOf('\\') < 0)
                .map(name -> "'" + name.replace("'", "''") + "'")
                .collect(Collectors.joining(", "));
        return names.isEmpty() ? NOTHING : " and dead = false and policy in (" + names + ")";
    }

    @Override
    public String createSelectDueQuery(String table, int limit, String andCondition, boolean byPriority) {
        return super.createSelectDueQuery(table, limit, andCondition + condition.get(), byPriority);
    }

    @Override
    public String getQueryLimitPart(int limit) {
        return dialect.limit(limit);
    }

    @Override
    public boolean supportsSingleStatementLockAndFetch() {
        return dialect == Dialect.POSTGRES;
    }

    /** db-scheduler's own statement for PostgreSQL takes no condition. */
    @Override
    public List<Execution> lockAndFetchSingleStatement(
            JdbcTaskRepositoryContext context, Instant now, int limit, boolean byPriority) {
        String due = "select task_instance from " + context.tableName + " where picked = false and execution_time <= ?"
                + condition.get() + " order by execution_time for update skip locked limit " + limit;
        return context.jdbcRunner.query(
                "update " + context.tableName
                        + " set picked = true, picked_by = ?, last_heartbeat = ?, version = version + 1 where task_name = '"
                        + CallTable.TASK + "' and task_instance = any(array(" + due + ")) returning *",
                statement -> {
                    statement.setString(1, context.schedulerName.getName());
                    setInstant(statement, 2, now);
                    setInstant(statement, 3, now);
                },
                context.resultSetMapper.get());
    }

    @Override
    public void setInstant(PreparedStatement statement, int index, @Nullable Instant value) throws SQLException {
        statement.setObject(index, value == null ? null : dialect.parameter(value));
    }

    @Override
    public @Nullable Instant getInstant(ResultSet row, String column) throws SQLException {
        return dialect.instant(row, column);
    }
}
