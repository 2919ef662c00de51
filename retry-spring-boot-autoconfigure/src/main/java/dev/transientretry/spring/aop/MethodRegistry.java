package dev.transientretry.spring.aop;

import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.mistakes.Mistakes;
import dev.transientretry.spring.mistakes.RetryConfigurationException;
import dev.transientretry.spring.scan.CodeScanner;
import dev.transientretry.spring.site.ConfiguredSite;
import dev.transientretry.spring.site.SiteRegistry;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** Makes and keeps one plan for each annotated method of each class. Thread-safe. */
public final class MethodRegistry {

    private record Key(Method method, Class<?> owner) {}

    private final RetryAnnotations annotations;
    private final SiteRegistry sites;
    private final ObjectProvider<MethodDriver> drivers;
    private final ObjectProvider<CallStore> stores;
    private final ObjectProvider<CodeScanner> scanners;
    private final Map<Key, RetriedMethod> plans = new ConcurrentHashMap<>();

    MethodRegistry(
            RetryAnnotations annotations,
            SiteRegistry sites,
            ObjectProvider<MethodDriver> drivers,
            ObjectProvider<CallStore> stores,
            ObjectProvider<CodeScanner> scanners) {
        this.scanners = scanners;
        this.annotations = annotations;
        this.sites = sites;
        this.drivers = drivers;
        this.stores = stores;
    }

    /** The plans of a bean class's annotated methods, but for those with mistakes, which are reported. */
    public List<RetriedMethod> of(Class<?> beanClass, Mistakes mistakes) {
        return annotations.in(beanClass).stream()
                .map(each -> plan(each, mistakes))
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * The plan for a call; null if the method is not annotated.
     *
     * @throws RetryConfigurationException if it has mistakes that start-up has not come to yet, or could not see
     */
    @Nullable
    RetriedMethod find(Method method, Class<?> targetClass) {
        AnnotatedMethod annotated = annotations.find(method, targetClass);
        Mistakes mistakes = new Mistakes();
        RetriedMethod plan = annotated == null ? null : plan(annotated, mistakes);
        mistakes.throwIfAny();
        return plan;
    }

    private @Nullable RetriedMethod plan(AnnotatedMethod annotated, Mistakes report) {
        Key key = new Key(annotated.method(), annotated.owner());
        RetriedMethod known = plans.get(key);
        if (known != null) {
            return known;
        }
        boolean enabled = sites.global().enabled();
        Mistakes mistakes = new Mistakes();
        MethodDriver driver = annotated.isAsynchronous()
                ? drivers.stream()
                        .filter(each -> each.supports(annotated))
                        .findFirst()
                        .orElse(null)
                : null;
        CallStore store = stores.getIfAvailable();
        CodeScanner scanner = scanners.getIfAvailable();
        Fallbacks fallbacks =
                enabled ? Fallbacks.of(annotated, annotations.in(annotated.owner()), mistakes) : Fallbacks.NONE;
        if (enabled) {
            MethodChecks.checkSignature(annotated, driver != null || annotated.returnsStage(), mistakes);
        }
        String policy = annotated.annotation().value().isBlank()
                ? Settings.DEFAULT
                : annotated.annotation().value();
        ConfiguredSite site = sites.create(
                policy,
                annotated.overrides(),
                annotated.name(),
                (effective, found) -> MethodChecks.checkPolicy(annotated, effective, store, found),
                mistakes);
        report.addAll(mistakes);
        return mistakes.isEmpty()
                ? plans.computeIfAbsent(
                        key, unused -> new RetriedMethod(annotated, site, fallbacks, driver, store, scanner))
                : null;
    }
}
