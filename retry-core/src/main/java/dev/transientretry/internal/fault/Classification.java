package dev.transientretry.internal.fault;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import java.util.concurrent.TimeoutException;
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
        return chain.stream()
                .anyMatch(link ->
                        KnownType.of(link.getClass()).readers().stream().anyMatch(reader -> reader.isHarmless(link)));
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
