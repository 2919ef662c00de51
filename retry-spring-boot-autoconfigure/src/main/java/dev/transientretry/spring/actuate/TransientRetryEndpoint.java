package dev.transientretry.spring.actuate;

import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.mistakes.RetryConfigurationException;
import dev.transientretry.spring.site.ConfiguredSite;
import dev.transientretry.spring.site.SiteRegistry;
import dev.transientretry.spring.watch.Watchers;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.convert.DurationStyle;

/** Shows each policy with its waits, its methods and their counts, and the latest give-ups. */
@Endpoint(id = "transientretry", defaultAccess = Access.READ_ONLY)
public final class TransientRetryEndpoint {

    private static final int WAITS_SHOWN = 10;

    private final SiteRegistry sites;
    private final CallHistory history;
    private final Watchers watchers;

    TransientRetryEndpoint(SiteRegistry sites, CallHistory history, Watchers watchers) {
        this.watchers = watchers;
        this.sites = sites;
        this.history = history;
    }

    /** The report. */
    @ReadOperation
    public RetryReport report() {
        Map<String, List<ConfiguredSite>> users = sites.all().stream()
                .collect(Collectors.groupingBy(site -> site.effective().policy().name()));
        Map<String, RetryReport.Policy> policies = new LinkedHashMap<>();
        sites.policies()
                .all()
                .forEach((name, effective) -> policies.put(
                        name,
                        new RetryReport.Policy(
                                settings(effective),
                                waits(effective.policy()),
                                users.getOrDefault(name, List.of()).stream()
                                        .map(site -> describe(site, effective))
                                        .sorted(Comparator.comparing(RetryReport.Site::method))
                                        .toList())));
        return new RetryReport(policies, watchers.watched(), history.recentGiveUps());
    }

    /** Reloads the policies from the environment, and reports. A change with mistakes is refused with status 400. */
    @WriteOperation
    public RetryReport reload() {
        try {
            sites.reload();
        } catch (RetryConfigurationException refused) {
            throw new InvalidEndpointRequestException(
                    String.valueOf(refused.getMessage()), String.valueOf(refused.getMessage()), refused);
        }
        return report();
    }

    private RetryReport.Site describe(ConfiguredSite configured, EffectivePolicy base) {
        RetrySite site = configured.site();
        Map<String, String> overrides = new TreeMap<>(configured.effective().settings());
        overrides.entrySet().removeAll(base.settings().entrySet());
        double budget = site.budgetRemaining();
        return new RetryReport.Site(
                site.method(),
                overrides,
                history.calls(site),
                history.retries(site),
                site.waiting(),
                Double.isNaN(budget) ? null : budget,
                site.openBreakers());
    }

    private static Map<String, String> settings(EffectivePolicy effective) {
        RetryPolicy policy = effective.policy();
        Map<String, String> settings = new TreeMap<>(effective.settings());
        settings.put(
                "max-attempts",
                policy.maxAttempts() == RetryPolicy.UNLIMITED ? "unlimited" : String.valueOf(policy.maxAttempts()));
        settings.put("idempotent", policy.idempotent().name().toLowerCase(Locale.ROOT));
        settings.put("backoff.jitter", policy.jitter().name().toLowerCase(Locale.ROOT));
        settings.put("breaker.enabled", String.valueOf(policy.breaker() != null));
        settings.putIfAbsent("timeout", "none");
        return settings;
    }

    private static List<String> waits(RetryPolicy policy) {
        return IntStream.rangeClosed(1, Math.min(WAITS_SHOWN, policy.maxAttempts() - 1))
                .mapToObj(policy::longestWaitBefore)
                .map(wait -> DurationStyle.SIMPLE.print(
                        wait, wait.toMillisPart() == 0 ? ChronoUnit.SECONDS : ChronoUnit.MILLIS))
                .toList();
    }
}
