package dev.transientretry.spring.site;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.Monitor;
import dev.transientretry.internal.engine.RetryLog;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.config.Policies;
import dev.transientretry.spring.config.PolicyProperties;
import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.config.TransientRetryProperties;
import dev.transientretry.spring.mistakes.Mistakes;
import dev.transientretry.spring.mistakes.StartupCheck;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/** Makes and keeps the application's sites, reports all mistakes at start-up, and reloads policies. Thread-safe. */
public final class SiteRegistry implements Retriers, SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(SiteRegistry.class);

    private final Environment environment;
    private final ConfigurableListableBeanFactory beans;
    private final RetryRuntime runtime;
    private final RetryLog log;
    private final Settings atStart;
    private final TransientRetryProperties global;
    private final Queue<ConfiguredSite> sites = new ConcurrentLinkedQueue<>();
    private final Map<String, Retrier> retriers = new ConcurrentHashMap<>();

    /** Keeps a new site from missing a reload. It is never held while beans are made, nor during a call. */
    private final Lock changes = new ReentrantLock();

    private final AtomicReference<@Nullable Policies> policies = new AtomicReference<>();

    SiteRegistry(Environment environment, ConfigurableListableBeanFactory beans, RetryRuntime runtime) {
        this.environment = environment;
        this.beans = beans;
        this.runtime = runtime;
        this.log = new RetryLog(runtime);
        this.atStart = Settings.read(environment);
        this.global = atStart.global();
    }

    /** The keys outside policies, as they were at start-up. */
    public TransientRetryProperties global() {
        return global;
    }

    /** The policies now in effect. They are built at the first need, since they hold the user's beans. */
    public Policies policies() {
        if (policies.get() == null) {
            policies.compareAndSet(null, new Policies(atStart, environment, beans, log));
        }
        return requireNonNull(policies.get());
    }

    /** Every annotated method and retrier so far. */
    public List<ConfiguredSite> all() {
        return List.copyOf(sites);
    }

    @Override
    public Retrier get(String name) {
        Retrier known = retriers.get(name);
        if (known != null) {
            return known;
        }
        EffectivePolicy effective = global.enabled() ? policies().find(name) : null;
        String canonical = effective == null ? name : effective.policy().name();
        List<SiteMonitors> monitorSources = monitorSources();
        Retrier retrier = retriers.computeIfAbsent(canonical, unused -> {
            Mistakes mistakes = new Mistakes();
            ConfiguredSite site = create(
                    canonical,
                    new Policies.Overrides("Retriers.get(\"" + name + "\")", Map.of()),
                    RetrySite.NO_METHOD,
                    (policy, report) -> {},
                    mistakes,
                    monitorSources);
            mistakes.throwIfAny();
            return site.site();
        });
        retriers.putIfAbsent(name, retrier);
        return retrier;
    }

    /**
     * Makes the site of an annotated method. If anything is added to {@code mistakes}, the site must not be used.
     *
     * @param overrides the annotation's attributes
     * @param check what the method demands of its policy, now and at every reload
     */
    public ConfiguredSite create(
            String policyName,
            Policies.Overrides overrides,
            String method,
            BiConsumer<EffectivePolicy, Mistakes> check,
            Mistakes mistakes) {
        return create(policyName, overrides, method, check, mistakes, monitorSources());
    }

    @Override
    public void reload() {
        if (!global.enabled()) {
            return;
        }
        Settings settings = Settings.read(environment);
        Policies next = new Policies(settings, environment, beans, log);
        Mistakes mistakes = new Mistakes();
        mistakes.addAll(next.mistakes());
        TransientRetryProperties now = settings.global();
        if (!now.enabled() || now.order() != global.order() || now.mode() != global.mode()) {
            mistakes.add(
                    "transient-retry",
                    "enabled, order and mode cannot change while the application runs",
                    "Restart it; or, to stop retrying now, set max-attempts: 1.");
        }
        changes.lock();
        try {
            Map<ConfiguredSite, EffectivePolicy> proposals = new LinkedHashMap<>();
            sites.forEach(site -> proposals.put(site, site.propose(next, mistakes)));
            mistakes.throwIfAny();
            policies.set(next);
            proposals.forEach(ConfiguredSite::adopt);
        } finally {
            changes.unlock();
        }
        warnOfUnboundVariables(settings);
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (global.enabled()) {
            warnOfUnboundVariables(atStart);
            Mistakes mistakes = new Mistakes();
            mistakes.addAll(policies().mistakes());
            beans.getBeanProvider(StartupCheck.class).orderedStream().forEach(check -> check.check(mistakes));
            mistakes.throwIfAny();
            if (!policies().isComplete()) {
                reload();
            }
        }
    }

    private ConfiguredSite create(
            String policyName,
            Policies.Overrides overrides,
            String method,
            BiConsumer<EffectivePolicy, Mistakes> check,
            Mistakes mistakes,
            List<SiteMonitors> monitorSources) {
        if (!global.enabled()) {
            // The call still passes through a site, so that RetryContext.current() keeps working in its body.
            RetryPolicy once = RetryPolicy.builder()
                    .name(policyName)
                    .maxAttempts(1)
                    .budget(null)
                    .build();
            EffectivePolicy effective = new EffectivePolicy(
                    once, new PolicyProperties.Durable(false, "", 0, PolicyProperties.WhenFull.REJECT), Map.of());
            return new ConfiguredSite(
                    policyName, overrides, check, effective, new RetrySite(once, method, runtime), List.of());
        }
        Policies used = policies();
        mistakes.addAll(used.mistakes());
        EffectivePolicy effective = used.resolve(policyName, overrides, mistakes);
        check.accept(effective, mistakes);
        RetrySite site = new RetrySite(effective.policy(), method, runtime);
        List<Monitor> monitors = mistakes.isEmpty()
                ? monitorSources.stream()
                        .map(source -> source.monitor(site))
                        .filter(Objects::nonNull)
                        .toList()
                : List.of();
        ConfiguredSite configured = new ConfiguredSite(policyName, overrides, check, effective, site, monitors);
        changes.lock();
        try {
            if (!used.equals(policies())) {
                configured.adopt(configured.propose(policies(), mistakes));
            }
            if (mistakes.isEmpty()) {
                sites.add(configured);
            }
        } finally {
            changes.unlock();
        }
        return configured;
    }

    private List<SiteMonitors> monitorSources() {
        return beans.getBeanProvider(SiteMonitors.class).orderedStream().toList();
    }

    private static void warnOfUnboundVariables(Settings settings) {
        settings.unboundVariables()
                .forEach(place -> LOG.warn(place + " matches no key under transient-retry and is ignored."));
    }
}
