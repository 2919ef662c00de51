package dev.transientretry.spring.durable.store;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.durable.StoredCall;
import dev.transientretry.spring.durable.StoredCall.State;
import dev.transientretry.spring.durable.StoredCalls.Counts;
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.durable.format.UnfitException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * The statements that db-scheduler does not have. A dead letter is a row of the same table that never comes due, so
 * every change of state is one statement, and no crash can leave a call in both states or in neither.
 */
public final class CallTable {

    /** The one task name. db-scheduler deletes the rows of names that it does not know. */
    public static final String TASK = "transient-retry";

    private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");
    private static final String BY_ID = "task_name = '" + TASK + "' and task_instance = ?";

    /** A new row. If it has a reason, it is a dead letter from the start. */
    public record Row(
            String id,
            CallRecord call,
            Instant storedAt,
            Instant due,
            @Nullable String deadReason) {

        public Row withId(String other) {
            return new Row(other, call, storedAt, due, deadReason);
        }
    }

    /** The calls in a state: all, those of a policy, or one. */
    record Selection(
            State state, @Nullable String policy, @Nullable String id) {

        private String sql() {
            return "dead = " + (state == State.DEAD) + (policy == null ? "" : " and policy = ?")
                    + (id == null ? "" : " and " + BY_ID);
        }

        private Stream<Object> values() {
            return Stream.concat(Stream.ofNullable(policy), Stream.ofNullable(id))
                    .map(CallTable::searchable);
        }
    }

    /** PostgreSQL refuses text with a NUL in it. No row has one, nor the character that takes its place. */
    private static Object searchable(String text) {
        return text.replace('\0', '\uFFFD');
    }

    /** A place in the order of age. */
    record Cursor(Instant storedAt, String id) {

        private static final Pattern FORM = Pattern.compile("([0-9]{1,17})_([\\w-]{1,40})");

        static String after(StoredCall call) {
            return ChronoUnit.MICROS.between(Instant.EPOCH, call.storedAt()) + "_" + call.id();
        }

        static Cursor parse(String text) {
            Matcher parts = FORM.matcher(text);
            Assert.isTrue(parts.matches(), "after must be the next value of an earlier page");
            return new Cursor(Instant.EPOCH.plus(Long.parseLong(parts.group(1)), ChronoUnit.MICROS), parts.group(2));
        }
    }

    private final Database database;
    private final String name;
    private final Dialect dialect;
    private final @Nullable String application;

    /** The rows of this application, and those of none. */
    private final String own;

    CallTable(Database database, String name, Dialect dialect, @Nullable String application) {
        this.database = database;
        this.name = name;
        this.dialect = dialect;
        // It becomes part of SQL.
        this.application = StringUtils.hasText(application)
                ? application.replaceAll("[^\\p{L}\\d_. -]", "_").replaceFirst("(.{100}).*", "$1")
                : null;
        this.own = this.application == null
                ? "application is null"
                : "(application is null or application = '" + this.application + "')";
    }

    public Database database() {
        return database;
    }

    public Dialect dialect() {
        return dialect;
    }

    /** SQL that leaves out the rows of other applications. */
    public String ownRows() {
        return " and " + own;
    }

    /** Puts what has been committed on the disk, where a commit does not. */
    public void flush() {
        if (dialect == Dialect.H2) {
            H2.flush(database);
        }
    }

    public void insert(Connection connection, Row row) throws SQLException {
        boolean dead = row.deadReason() != null;
        Database.update(
                connection,
                "insert into " + name + " (task_name, task_instance, task_data, execution_time, picked, version,"
                        + " policy, stored_at, dead, dead_reason, application, route) values (?, ?, ?, ?, false, 1, ?, ?, ?, ?, ?, ?)",
                TASK,
                row.id(),
                row.call().write(),
                dialect.parameter(dead ? NEVER : row.due()),
                row.call().policy(),
                dialect.parameter(row.storedAt()),
                dead,
                row.deadReason(),
                application,
                row.call().address().route());
    }

    public boolean remove(Connection connection, String id) throws SQLException {
        return Database.update(connection, "delete from " + name + " where " + BY_ID, id) > 0;
    }

    /** Deletes the policy's oldest call that is not running, if it has one. The connection must be in a transaction. */
    public boolean removeOldest(Connection connection, String policy) throws SQLException {
        // H2 reads in the order of an index only if the query names all of its columns, and locks nothing.
        String oldest = "select task_instance from " + name + " where dead = false and policy = ? and picked = false"
                + ownRows() + " order by dead, policy, stored_at, task_instance";
        if (dialect == Dialect.POSTGRES) {
            return removeIfFree(connection, oldest + dialect.limit(1), policy);
        }
        for (String id :
                Database.query(connection, oldest + dialect.limit(100), (row, n) -> row.getString(1), policy)) {
            if (removeIfFree(
                    connection, "select task_instance from " + name + " where picked = false and " + BY_ID, id)) {
                return true;
            }
        }
        return false;
    }

    private boolean removeIfFree(Connection connection, String query, String value) throws SQLException {
        List<String> free =
                Database.query(connection, query + " for update skip locked", (row, n) -> row.getString(1), value);
        return !free.isEmpty() && remove(connection, free.get(0));
    }

    /** Makes a dead letter of a picked call, unless another node has taken it over. */
    public boolean bury(String id, long version, byte[] data, String reason) {
        String sql = "update " + name + " set dead = true, dead_reason = ?, task_data = ?, execution_time = ?,"
                + " picked = false, picked_by = null, last_heartbeat = null, consecutive_failures = 0,"
                + " version = version + 1 where " + BY_ID + " and version = ?";
        return database.run(connection ->
                        Database.update(connection, sql, reason, data, dialect.parameter(NEVER), id, version))
                > 0;
    }

    /** Lets go of a picked call, under this route and due at this time. */
    public void putBack(String id, long version, String route, Instant due) {
        String sql = "update " + name
                + " set route = ?, execution_time = ?, picked = false, picked_by = null, last_heartbeat = null, version = version + 1 where "
                + BY_ID + " and version = ?";
        database.run(connection -> Database.update(connection, sql, route, dialect.parameter(due), id, version));
    }

    /** Offers to all applications the calls that their own has not fetched since this time. It may have been renamed, or be gone. */
    public void disown(Instant dueBefore) {
        String overdue =
                " where picked = false and execution_time < ? and application is not null and not (" + own + ")";
        database.run(connection -> Database.update(
                connection, "update " + name + " set application = null" + overdue, dialect.parameter(dueBefore)));
    }

    int makeDue(Selection which) {
        String sql = "update " + name + " set dead = false, dead_reason = null, execution_time = ?,"
                + " version = version + 1 where picked = false and " + which.sql() + ownRows();
        Object[] values = Stream.concat(Stream.of(dialect.parameter(Instant.now())), which.values())
                .toArray();
        return database.run(connection -> Database.update(connection, sql, values));
    }

    int delete(Selection which) {
        String sql = "delete from " + name + " where picked = false and " + which.sql() + ownRows();
        return database.run(
                connection -> Database.update(connection, sql, which.values().toArray()));
    }

    public Map<String, Counts> counts() {
        return database.run(this::counts);
    }

    Map<String, Counts> counts(Connection connection) throws SQLException {
        Map<String, Counts> counts = new TreeMap<>();
        Database.query(
                connection,
                "select dead, policy, count(*) from " + name + " where " + own + " group by dead, policy",
                (row, n) -> counts.merge(
                        row.getString(2),
                        row.getBoolean(1) ? new Counts(0, row.getLong(3)) : new Counts(row.getLong(3), 0),
                        (one, other) -> new Counts(one.stored() + other.stored(), one.dead() + other.dead())));
        return counts;
    }

    List<StoredCall> list(Selection which, @Nullable Cursor after, int limit) {
        String sql = "select * from " + name + " where " + which.sql() + ownRows()
                + (after == null ? "" : " and (stored_at, task_instance) > (?, ?)")
                + " order by stored_at, task_instance" + dialect.limit(limit);
        Object[] values = Stream.concat(
                        which.values(),
                        after == null ? Stream.empty() : Stream.of(dialect.parameter(after.storedAt()), after.id()))
                .toArray();
        return database.run(connection -> Database.query(connection, sql, (row, n) -> describe(row), values));
    }

    public Optional<byte[]> data(String id) {
        String sql = "select task_data from " + name + " where " + BY_ID + ownRows();
        return database.run(connection -> Database.query(connection, sql, (row, n) -> row.getBytes(1), id)).stream()
                .findFirst();
    }

    private StoredCall describe(ResultSet row) throws SQLException {
        String method = "unknown";
        CallRecord.Progress progress;
        try {
            CallRecord call = CallRecord.read(row.getBytes("task_data"));
            method = call.address().shortName();
            progress = call.progress();
        } catch (UnfitException unreadable) {
            progress = new CallRecord.Progress(0, 0, null, String.valueOf(unreadable.getMessage()));
        }
        return new StoredCall(
                row.getString("task_instance"),
                row.getString("policy"),
                method,
                progress.attempts(),
                requireNonNull(dialect.instant(row, "stored_at")),
                row.getBoolean("dead") ? null : dialect.instant(row, "execution_time"),
                row.getBoolean("picked"),
                row.getString("dead_reason"),
                progress.lastFailure());
    }
}
