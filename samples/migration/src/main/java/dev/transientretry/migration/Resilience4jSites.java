package dev.transientretry.migration;

import java.util.List;

/** Converts Resilience4j's {@code @Retry}. Its numbers are in its settings. */
final class Resilience4jSites {

    private static final String OTHER_ASPECTS =
            "io\\.github\\.resilience4j\\.(circuitbreaker|ratelimiter|timelimiter|bulkhead)\\..*";

    private Resilience4jSites() {}

    static void convert(Site site, Inventory project) {
        Attributes old = new Attributes(site.annotation, project);
        old.refuse("configuration");
        String instance = old.text("name");
        String fallback = old.text("fallbackMethod");
        if (!(instance + fallback).matches("[\\w-]+")) {
            throw new Unconvertible("its name or its fallback is not plain text");
        }
        if (project.usesAnywhere(
                type -> type.matches("io\\.github\\.resilience4j\\..*\\.(RetryConfig(Customizer)?|RetryRegistry)"))) {
            throw new Unconvertible("Resilience4j's retries are also set up or observed in Java");
        }
        List<String> notes = project.instances().check(instance);
        if (!fallback.isEmpty()) {
            Fallbacks.convert(
                    site,
                    site.methodsOfClass().stream()
                            .filter(each -> each.getSimpleName().equals(fallback))
                            .toList(),
                    false,
                    List.of());
            if (!site.attributes.containsKey("fallback")) {
                throw new Unconvertible("its class has no method " + fallback + " that fits");
            }
        }
        List<String> policies = project.instances().policiesOf(instance);
        site.attributes.put("value", Source.quoted(policies.get(0)));
        site.policies.addAll(policies);
        if (site.has(OTHER_ASPECTS) || project.instances().hasOwnOrder()) {
            site.policies.add("");
        }
        site.notes.addAll(notes);
    }
}
