package dev.transientretry.spring.actuate;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/**
 * What the endpoint shows.
 *
 * @param policies the policies by name
 * @param watched the beans whose effects are seen, by library
 * @param recentGiveUps the latest give-ups, newest first
 */
public record RetryReport(Map<String, Policy> policies, Map<String, List<String>> watched, List<GiveUp> recentGiveUps)
        implements OperationResponseBody {

    /**
     * A policy in effect.
     *
     * @param settings its limits, and every other key that something set
     * @param waits its first waits, before jitter shortens them
     * @param methods the methods and retriers that use it
     */
    public record Policy(Map<String, String> settings, List<String> waits, List<Site> methods) {}

    /**
     * An annotated method, or a retrier.
     *
     * @param method {@code Class.method}, or {@code none}
     * @param overrides the keys that its annotation changes
     * @param calls its calls by outcome, since start-up
     * @param retries its attempts after the first, since start-up
     * @param waiting its calls that are now between attempts
     * @param budgetRemaining the retries that its budget allows; null if it has none
     * @param openBreakers whose breakers are open: its own, or those of hosts; null if it has no breaker
     */
    public record Site(
            String method,
            Map<String, String> overrides,
            Map<String, Long> calls,
            long retries,
            long waiting,
            @Nullable Double budgetRemaining,
            @Nullable List<String> openBreakers) {}

    /**
     * A call that gave up.
     *
     * @param time when, in ISO 8601
     * @param policy the policy's name
     * @param method {@code Class.method}, or {@code none}
     * @param reason the outcome
     * @param attempts the attempts made
     * @param lastFailure the class and status of the last
     * @param evidence for an unsafe call, what was seen
     * @param fallback whether a fallback answered
     */
    public record GiveUp(
            String time,
            String policy,
            String method,
            String reason,
            int attempts,
            String lastFailure,
            @Nullable String evidence,
            boolean fallback) {}
}
