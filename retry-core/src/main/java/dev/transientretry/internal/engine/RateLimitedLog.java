package dev.transientretry.internal.engine;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** An outage repeats each warning by the thousand, so this writes one for each topic in 15 s, and counts the rest. */
public final class RateLimitedLog {

    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(15);

    private final RetryRuntime runtime;
    private final Consumer<String> warnings;

    /** The topics in their quiet time, each with the lines that it has left out. */
    private final Map<String, Long> quiet = new ConcurrentHashMap<>();

    /** A log whose counts are written by the runtime's timer, or when it drains. */
    public RateLimitedLog(RetryRuntime runtime, Consumer<String> warnings) {
        this.runtime = runtime;
        this.warnings = warnings;
    }

    /** The text with nothing in it that could start another line of a log. */
    public static String oneLine(String text) {
        return text.replaceAll("\\R|\\p{Cntrl}", " ");
    }

    /** Writes the topic, which must come from a small set, and then the rest of the line. */
    public void warn(String topic, Supplier<String> rest) {
        if (quiet.merge(topic, 0L, (leftOut, zero) -> leftOut + 1) == 0) {
            warnings.accept(oneLine(topic + rest.get()));
            runtime.after(QUIET_NANOS, () -> endQuietTime(topic));
        }
    }

    private void endQuietTime(String topic) {
        Long leftOut = quiet.remove(topic);
        if (leftOut != null && leftOut > 0) {
            warnings.accept(oneLine(topic + ": " + leftOut + " more times, left out of the log."));
        }
    }
}
