package dev.transientretry.spring.durable.store;

import dev.transientretry.internal.fault.Causes;
import dev.transientretry.spring.durable.format.UnfitException;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Warns of what befalls stored calls. An outage repeats each warning by the thousand, so repeats are only counted. */
public final class StoreLog {

    public static final Log LOG = LogFactory.getLog("dev.transientretry.durable");

    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(15);

    private record Quiet(long since, long leftOut) {}

    private final Map<String, Quiet> topics = new ConcurrentHashMap<>();

    /** The failure without its message, which may quote arguments. */
    public static String summary(Throwable failure) {
        if (failure instanceof UnfitException) {
            return String.valueOf(failure.getMessage());
        }
        for (Throwable cause : Causes.of(failure)) {
            if (cause instanceof SQLException sql) {
                return sql.getClass().getName() + " (SQL state " + sql.getSQLState() + ")";
            }
        }
        return failure.getClass().getName();
    }

    /** Logs a line that begins with the topic, which must come from a small set. The cause is shown at DEBUG only. */
    public void warn(String topic, String detail, @Nullable Throwable cause) {
        String line = oneLine(topic + ": " + detail + ".");
        Quiet quiet = topics.merge(
                topic, new Quiet(System.nanoTime(), 0), (old, fresh) -> new Quiet(old.since(), old.leftOut() + 1));
        if (quiet.leftOut() == 0) {
            LOG.warn(line);
        }
        LOG.debug(line, cause);
    }

    /** Ends the quiet times that are over, or all of them, and says what they left out. */
    public void flush(boolean all) {
        topics.forEach((topic, seen) -> {
            Quiet ended = all || System.nanoTime() - seen.since() >= QUIET_NANOS ? topics.remove(topic) : null;
            if (ended != null && ended.leftOut() > 0) {
                LOG.warn(oneLine(topic + ": " + ended.leftOut() + " more times, left out of the log."));
            }
        });
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\R|\\p{Cntrl}", " ");
    }
}
