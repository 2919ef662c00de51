package dev.transientretry.migration;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns the settings under {@code resilience4j.retry} into policies, key by key, so that a profile that overrides one key still
 * overrides only that. Each instance and each config becomes a policy.
 */
final class Resilience4jSettings {

    static final String PREFIX = "resilience4j.retry.";

    private static final String BASE = "resilience4j";
    private static final Pattern KEY =
            Pattern.compile("resilience4j\\.retry\\.(instances|backends|configs)\\.([^.]+)\\.(.+)");

    private static final Pattern ORDER = Pattern.compile("(?i)resilience4j\\.retry\\.retry[-_]?aspect[-_]?order");
    private static final Map<String, String> DEFAULTS = new TreeMap<>(Map.of(
            "max-attempts",
            "3",
            "backoff.type",
            "constant",
            "backoff.delay",
            "500ms",
            "backoff.multiplier",
            "1.5",
            "backoff.jitter",
            "none",
            "retry-only-on",
            "java.lang.Exception",
            "nested",
            "retry"));

    private static final Map<String, String> RENAMED = Map.of(
            "maxattempts",
            "max-attempts",
            "waitduration",
            "backoff.delay",
            "exponentialbackoffmultiplier",
            "backoff.multiplier",
            "exponentialmaxwaitduration",
            "backoff.max-delay",
            "retryexceptions",
            "retry-only-on",
            "ignoreexceptions",
            "abort-on",
            "enableexponentialbackoff",
            "backoff.type",
            "enablerandomizedwait",
            "backoff.jitter");

    /** Keys with no effect on a call, or with none unless another key is there that stops the conversion. */
    private static final Set<String> DROPPED =
            Set.of("baseconfig", "eventconsumerbuffersize", "randomizedwaitfactor", "failaftermaxattempts");

    /** One key of one policy. */
    private record Setting(String policy, String key, String value) {}

    private final List<Setting> all = new ArrayList<>();
    private final Set<String> orders = new LinkedHashSet<>();
    private final Set<String> used = new LinkedHashSet<>();

    Resilience4jSettings(Settings settings) {
        settings.documents().forEach(document -> {
            all.addAll(in(document));
            document.keySet().stream()
                    .filter(ORDER.asMatchPredicate())
                    .map(document::get)
                    .forEach(orders::add);
        });
    }

    /** What changes for the instance's sites. It throws {@link Unconvertible} if it has a key that no policy has. */
    List<String> check(String instance) {
        List<String> notes = new ArrayList<>();
        List<String> chain = policiesOf(instance);
        if (orders.size() > 1) {
            throw new Unconvertible("its retry-aspect-order differs between profiles");
        }
        for (Setting each :
                all.stream().filter(setting -> chain.contains(setting.policy())).toList()) {
            boolean unknown = !RENAMED.containsKey(each.key()) && !DROPPED.contains(each.key());
            if (unknown || (each.key().startsWith("enable") && each.value().contains("${"))) {
                throw new Unconvertible("no policy can say its setting " + each.key() + ": " + each.value());
            }
            if (each.key().equals("enablerandomizedwait") && Boolean.parseBoolean(each.value())) {
                notes.add("Chance made each wait longer or shorter. It now only makes it shorter, by up to half.");
            }
        }
        return notes.stream().distinct().toList();
    }

    /** The instance's policy and all that it extends. */
    List<String> policiesOf(String instance) {
        List<String> chain = new ArrayList<>();
        for (String next = policyOf("instances", instance);
                !chain.contains(next);
                next = next.equals(BASE) ? next : parentOf(next)) {
            chain.add(next);
        }
        return chain;
    }

    /** These policies are to be written. */
    void use(Set<String> policies) {
        policies.stream().filter(name -> !name.isEmpty()).forEach(used::add);
    }

    boolean hasOwnOrder() {
        return !orders.isEmpty();
    }

    /** The order of its retry aspect, which by default is outside its other aspects. */
    String order() {
        return orders.stream().findFirst().orElse(String.valueOf(Integer.MAX_VALUE - 5));
    }

    /** What each application needs, whatever its own settings say. */
    Map<String, Map<String, String>> skeleton() {
        Map<String, Map<String, String>> policies = new LinkedHashMap<>();
        used.forEach(policy -> policies.put(
                policy, new LinkedHashMap<>(policy.equals(BASE) ? DEFAULTS : Map.of("extends", parentOf(policy)))));
        return policies;
    }

    /** Adds what one document sets for the policies in use. */
    void addTo(Map<String, Map<String, String>> policies, Map<String, String> document) {
        for (Setting each : in(document)) {
            String key = RENAMED.get(each.key());
            if (key != null && used.contains(each.policy())) {
                boolean on = Boolean.parseBoolean(each.value());
                String value = switch (key) {
                    case "backoff.type" -> on ? "exponential" : "constant";
                    case "backoff.jitter" -> on ? "equal" : "none";
                    case "backoff.delay", "backoff.max-delay" ->
                        each.value().matches("\\d+|\\$\\{.*:\\d+}") ? each.value() + "ms" : each.value();
                    default -> each.value();
                };
                policies.computeIfAbsent(each.policy(), name -> new LinkedHashMap<>())
                        .put(key, value);
            }
        }
    }

    private String parentOf(String policy) {
        List<String> named = all.stream()
                .filter(each -> each.policy().equals(policy) && each.key().equals("baseconfig"))
                .map(each -> policyOf("configs", each.value()))
                .distinct()
                .toList();
        if (named.size() > 1) {
            throw new Unconvertible("its base-config differs between profiles");
        }
        String shared = policyOf("configs", "default");
        return !named.isEmpty()
                ? named.get(0)
                : !policy.equals(shared)
                                && all.stream().anyMatch(each -> each.policy().equals(shared))
                        ? shared
                        : BASE;
    }

    private static List<Setting> in(Map<String, String> document) {
        List<Setting> settings = new ArrayList<>();
        document.forEach((name, value) -> {
            Matcher key = KEY.matcher(name);
            if (key.matches()) {
                settings.add(new Setting(
                        policyOf(key.group(1), key.group(2)),
                        key.group(3).toLowerCase(Locale.ROOT).replaceAll("[-_]", ""),
                        value));
            }
        });
        return settings;
    }

    /** An instance keeps its name, unless that is one of our own. */
    private static String policyOf(String kind, String name) {
        return kind.equals("configs")
                ? BASE + "-" + name
                : name.matches("(?i)default|interactive|background|agent|migrated|resilience4j")
                        ? name + "-retry"
                        : name;
    }
}
