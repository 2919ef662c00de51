package dev.transientretry.internal.fault;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A classified attempt.
 *
 * @param fault what its failure or result means
 * @param exchange the HTTP exchange that the failure or result tells of, if any
 * @param chain the failure and its causes; empty for a result
 */
public record Classification(Fault fault, @Nullable HttpExchange exchange, List<Throwable> chain) {

    /** Whether the failure itself says that its operation is safe to repeat. */
    public boolean tellsOfHarmlessOperation() {
        return anyReaderSays(FaultReader::isHarmless);
    }

    /** Whether the failure says that its client had tried more than once. */
    public boolean tellsOfRetries() {
        return anyReaderSays(FaultReader::wasRetried);
    }

    private boolean anyReaderSays(BiPredicate<FaultReader, Throwable> question) {
        for (int i = 0; i < chain.size(); i++) {
            List<FaultReader> readers = KnownType.of(chain.get(i).getClass()).readers();
            for (int r = 0; r < readers.size(); r++) {
                if (question.test(readers.get(r), chain.get(i))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether the attempt ended because someone had stopped waiting for it. */
    public boolean isTimeout() {
        for (int i = 0; i < chain.size(); i++) {
            if (chain.get(i) instanceof AttemptTimeoutException || isFromTimer(chain.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** Whether a timer made this link, as for {@code orTimeout} or Kotlin's {@code withTimeout}, and not the operation that was waited for. */
    public static boolean isFromTimer(Throwable link) {
        return link instanceof TimeoutException || link.getClass().getName().equals(TypeRule.KOTLIN_TIMEOUT);
    }
}
