package dev.transientretry.migration;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.Expression;
import org.openrewrite.java.tree.J;

/** Converts the {@code @Retryable} of Spring Framework 7. */
final class SpringSites {

    private static final Map<String, String> UNITS = Map.of(
            "NANOSECONDS",
            "ns",
            "MICROSECONDS",
            "us",
            "MILLISECONDS",
            "ms",
            "SECONDS",
            "s",
            "MINUTES",
            "m",
            "HOURS",
            "h",
            "DAYS",
            "d");

    private SpringSites() {}

    static void convert(Site site, Inventory project) {
        Attributes old = new Attributes(site.annotation, project);
        old.refuse("predicate", "maxRetriesString");
        String unit =
                requireNonNull(UNITS.get(old.source("timeUnit", "MILLISECONDS").replaceFirst(".*\\.", "")));
        double retries =
                old.source("maxRetries", "").endsWith("MAX_VALUE") ? Integer.MAX_VALUE : old.number("maxRetries", 3);
        Expression constant = old.get("maxRetries");
        site.attributes.put(
                "maxAttempts",
                retries >= Integer.MAX_VALUE
                        ? "Integer.MAX_VALUE"
                        : constant == null || constant instanceof J.Literal
                                ? String.valueOf((int) retries + 1)
                                : "(int) (" + Source.textOf(constant) + ") + 1");

        site.attributes.put(
                "delay", Objects.requireNonNullElse(time(old, "delay", unit, project), Source.quoted(1000 + unit)));
        String multiplier = old.placeholder("multiplierString");
        if (multiplier != null) {
            site.keys.putAll(Map.of("backoff.type", "exponential", "backoff.multiplier", multiplier));
        } else if (old.number("multiplier", 1) > 1) {
            site.attributes.put("multiplier", old.source("multiplier", ""));
        }
        for (String limit : List.of("maxDelay", "timeout")) {
            String time = time(old, limit, unit, project);
            if (time != null && !time.matches("\"0\\D+")) {
                site.attributes.put(limit, time);
            }
        }
        if (old.number("jitter", 0) > 0 || old.placeholder("jitterString") != null) {
            site.keys.put("backoff.jitter", "equal");
            site.notes.add("Its jitter was a time. Chance now makes each wait shorter, by up to half.");
        }
        ExceptionLists.convert(site, old.types("includes", "value"), old.types("excludes"), false);
    }

    /** Spring takes a text with no unit in the annotation's own unit. Null if the time is not set. */
    private static @Nullable String time(Attributes old, String name, String unit, Inventory project) {
        String text = old.placeholder(name + "String");
        if (text == null) {
            return old.get(name) == null ? null : old.time(name, 0, unit);
        }
        return Source.quoted(text + (project.settings.sampleOf(text).matches("\\d+") ? unit : ""));
    }
}
