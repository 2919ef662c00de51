package dev.transientretry.internal.engine;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a method's code can reach, as far as reading it tells.
 *
 * @param unwatchedWrite a write through a client that is not watched, outside any step; null if none was found
 * @param readClients the package prefixes of the HTTP clients through which it only reads
 * @param writingSteps the calls of {@code Steps.once} that reach such a write, each as {@link #site} spells it
 */
public record Reach(@Nullable String unwatchedWrite, Set<String> readClients, Set<String> writingSteps) {

    /** Of code that has not been read. */
    public static final Reach UNKNOWN = new Reach(null, Set.of(), Set.of());

    /** A place in the code. The line is negative in a class that was compiled without line numbers. */
    public static String site(String className, int line) {
        return className + ":" + Math.max(-1, line);
    }

    boolean hasUnwatchedWriteInStep(@Nullable StackTraceElement step) {
        return step != null && writingSteps.contains(site(step.getClassName(), step.getLineNumber()));
    }
}
