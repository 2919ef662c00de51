package dev.transientretry.spring.durable.store;

import dev.transientretry.internal.engine.RateLimitedLog;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.spi.Causes;
import dev.transientretry.spring.durable.format.UnfitException;
import java.sql.SQLException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Warns of what befalls stored calls.  */
public final class StoreLog {

    public static final Log LOG = LogFactory.getLog("dev.transientretry.durable");

    private final RateLimitedLog warnings;

    /** A log that counts repeats on the runtime's timer. */
    public StoreLog(RetryRuntime runtime) {
        this.warnings = new RateLimitedLog(runtime, LOG::warn);
    }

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
        warnings.warn(topic, () -> ": " + detail + ".");
        if (LOG.isDebugEnabled()) {
            LOG.debug(RateLimitedLog.oneLine(topic + ": " + detail + "."), cause);
        }
    }
}
