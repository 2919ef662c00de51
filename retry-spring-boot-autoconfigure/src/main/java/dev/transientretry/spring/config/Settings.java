package dev.transientretry.spring.config;

import static dev.transientretry.spring.mistakes.Mistakes.flatten;

import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ConcurrentLruCache;
import org.springframework.util.StringUtils;

/**
 * What is written under {@code transient-retry} at one moment, for Boot's binder to read. Each name is copied in the
 * spelling of the manual, since the binder cannot tell where a policy's name ends in an environment variable.
 */
public final class Settings {

    /** The name of the policy that an annotation with no name uses. */
    public static final String DEFAULT = "default";

    private static final String PREFIX = "transientretry";
    private static final int MOST_POLICIES = 1000;

    /** Each condition and several beans ask at start-up, and binding is slow. */
    private static final ConcurrentLruCache<List<Map<String, Object>>, TransientRetryProperties> GLOBALS =
            new ConcurrentLruCache<>(
                    4,
                    keys -> new Bound(List.of(keys.stream().map(Bound::source).toList()), new Mistakes())
                            .as(TransientRetryProperties.class));

    private final Mistakes mistakes = new Mistakes();
    private final List<Map<String, Object>> globalKeys = new ArrayList<>();
    private final List<String> unboundVariables = new ArrayList<>();
    private final List<ConfigurationPropertySource> sources = new ArrayList<>();

    /** The names of the policies as they were first written, by their {@link #identity}. */
    private final Map<String, String> names = new LinkedHashMap<>();

    /** The words of a property's name after the prefix, and its list index in brackets if it has one. */
    private record Name(List<String> words, String index) {}

    private Settings(ConfigurableEnvironment environment) {
        names.put(DEFAULT, DEFAULT);
        Presets.NAMES.forEach(preset -> names.put(preset, preset));
        // Files name the policies first, so that a variable can be matched to one however its name is split.
        Map<PropertySource<?>, Map<String, Object>> copies = new HashMap<>();
        environment.getPropertySources().stream()
                .sorted(Comparator.comparing(Settings::holdsVariables))
                .forEach(source -> copies.put(source, copy(source, environment)));
        if (names.size() > MOST_POLICIES + 1 + Presets.NAMES.size()) {
            mistakes.add(
                    "transient-retry.policies",
                    "there are more than " + MOST_POLICIES + " policies",
                    "Let methods share a policy: each still has its own budget and meters.");
            copies.values().forEach(copy -> copy.keySet().removeIf(key -> key.startsWith("policies")));
        }
        environment.getPropertySources().stream()
                .map(copies::get)
                .filter(copy -> !copy.isEmpty())
                .forEach(this::add);
    }

    /** Reads the environment. Mistakes are kept for {@link Policies} to report with all others. */
    public static Settings read(Environment environment) {
        return new Settings((ConfigurableEnvironment) environment);
    }

    /** All of it. Where a value is bad, its default stands in. */
    public TransientRetryProperties properties() {
        return new Bound(List.of(sources), mistakes).as(TransientRetryProperties.class);
    }

    /** The keys outside policies, which are needed early and often. Their mistakes are found by {@link #properties}. */
    public TransientRetryProperties global() {
        return GLOBALS.get(globalKeys);
    }

    /** The variables that match no key, each with its place. */
    public List<String> unboundVariables() {
        return unboundVariables;
    }

    Mistakes mistakes() {
        return mistakes;
    }

    /** The defaults, the presets and the user's policies. */
    Collection<String> policyNames() {
        return names.values();
    }

    /** The policy's name as it was declared; null if there is no such policy. */
    @Nullable
    String find(String name) {
        return names.get(identity(name));
    }

    /** The keys that the policy sets itself. */
    List<ConfigurationPropertySource> of(String policy) {
        return Presets.NAMES.contains(policy)
                ? List.of(Presets.keysOf(policy))
                : sources.stream()
                        .map(source -> source.withPrefix(heading(policy)))
                        .toList();
    }

    private void add(Map<String, Object> copy) {
        sources.add(Bound.source(copy));
        Map<String, Object> global = new HashMap<>(copy);
        global.keySet().removeIf(key -> key.startsWith("policies") || key.startsWith("defaults"));
        if (!global.isEmpty()) {
            globalKeys.add(global);
        }
    }

    private Map<String, Object> copy(PropertySource<?> source, Environment environment) {
        Map<String, Object> copy = new LinkedHashMap<>();
        boolean variable = holdsVariables(source);
        for (String written :
                source instanceof EnumerablePropertySource<?> all ? all.getPropertyNames() : new String[0]) {
            Name name = flatten(written).startsWith(PREFIX) ? split(written, variable) : null;
            if (name == null) {
                continue;
            }
            Origin origin = OriginLookup.getOrigin(source, written);
            String place = written + " ("
                    + (variable ? "environment variable" : origin != null ? origin : source.getName()) + ")";
            Object value = valueOf(source.getProperty(written), environment);
            String key = keyOf(name.words(), variable, place, value.equals(""));
            if (key != null && !name.index().isEmpty() && !Keys.isList(key)) {
                String last = key.substring(key.lastIndexOf('.') + 1);
                mistakes.add(place, last + " takes one value, not a list", "Write " + last + ": <value>.");
            } else if (key != null && (!value.equals("") || Keys.isList(key) || key.endsWith("retry-on-result"))) {
                copy.put(key + name.index(), Bound.writtenAt(place, value));
            }
        }
        return copy;
    }

    /** The key as the binder knows it; null if there is none, which is reported unless the name is an empty heading. */
    private @Nullable String keyOf(List<String> words, boolean variable, String place, boolean empty) {
        String first = words.isEmpty() ? "" : flatten(words.get(0));
        boolean named = first.equals("policies") && words.size() > 1;
        int start = first.equals("defaults") ? 1 : !named ? 0 : variable ? keyStartInVariable(words) : 2;
        List<String> rest = words.subList(Math.max(0, start), words.size());
        Keys keys = start > 0 ? Keys.POLICY : Keys.GLOBAL;
        String policy = start > 1 ? declare(String.join("-", words.subList(1, start))) : DEFAULT;
        String key = keys.find(rest);
        if (key == null && variable) {
            unboundVariables.add(place);
        } else if (key == null && !(empty && keys.isGroup(rest))) {
            boolean misplaced = start == 0 && Keys.POLICY.find(rest) != null;
            mistakes.add(
                    place,
                    "there is no such key",
                    misplaced
                            ? "Put it under defaults, or under a policy."
                            : named ? remedyInPolicy(words) : keys.remedy(rest));
        }
        return key == null || policy == null ? null : start > 0 ? heading(policy) + "." + key : key;
    }

    /**
     * In {@code POLICIES_MY_API_HARD_TIMEOUT} the policy's name may end at any underscore. A policy that exists wins;
     * otherwise the longest key does, unless the variable begins with the name of one that exists and so has a typo.
     */
    private int keyStartInVariable(List<String> words) {
        int fresh = -1;
        boolean namesKnownPolicy = false;
        for (int start = 2; start < words.size(); start++) {
            String known = find(String.join("", words.subList(1, start)));
            boolean isKey = Keys.POLICY.find(words.subList(start, words.size())) != null;
            if (known != null && isKey) {
                return start;
            }
            namesKnownPolicy |= known != null && !isBuiltIn(known);
            fresh = fresh < 0 && isKey ? start : fresh;
        }
        return namesKnownPolicy ? -1 : fresh;
    }

    /** Dots in a policy's name look the same as a key that is nested too deep. */
    private static String remedyInPolicy(List<String> words) {
        for (int start = 3; start < words.size() && !Keys.POLICY.isGroup(words.subList(2, 3)); start++) {
            String key = Keys.POLICY.find(words.subList(start, words.size()));
            if (key != null) {
                return "A policy's name that has dots needs brackets: \"[" + String.join(".", words.subList(1, start))
                        + "]\". If the policy is " + words.get(1) + ", put " + key + " directly under it.";
            }
        }
        return Keys.POLICY.remedy(words.subList(2, words.size()));
    }

    private @Nullable String declare(String name) {
        if (!isBuiltIn(identity(name))) {
            return names.computeIfAbsent(identity(name), unused -> name);
        }
        boolean defaults = identity(name).equals(DEFAULT);
        mistakes.add(
                "transient-retry.policies." + name,
                "the name is taken by " + (defaults ? "the defaults" : "a preset"),
                defaults
                        ? "Move its keys to transient-retry.defaults."
                        : "Give the policy another name, and extends: " + name + ".");
        return null;
    }

    private static @Nullable Name split(String written, boolean variable) {
        ConfigurationPropertyName parsed = variable
                ? ConfigurationPropertyName.adapt(written.replace('.', '_').toLowerCase(Locale.ROOT), '_')
                : ConfigurationPropertyName.adapt(written, '.');
        List<String> words = IntStream.range(0, parsed.getNumberOfElements())
                .mapToObj(i -> parsed.getElement(i, ConfigurationPropertyName.Form.ORIGINAL))
                .toList();
        int start = flatten(words.get(0)).equals(PREFIX) ? 1 : 2;
        if (words.size() < start
                || !flatten(String.join("", words.subList(0, start))).equals(PREFIX)) {
            return null;
        }
        String last = words.get(words.size() - 1);
        boolean indexed = words.size() > start + 2 && last.matches("[0-9]{1,6}");
        return new Name(words.subList(start, words.size() - (indexed ? 1 : 0)), indexed ? "[" + last + "]" : "");
    }

    /** The text, or what is wrong with it. That is a mistake only if no other source overrides the key. */
    private static Object valueOf(@Nullable Object raw, Environment environment) {
        String text = raw instanceof Collection<?> items
                ? StringUtils.collectionToCommaDelimitedString(items)
                : raw == null || raw.equals(Map.of()) ? "" : raw.toString();
        try {
            return environment.resolveRequiredPlaceholders(text).strip();
        } catch (IllegalArgumentException unresolved) {
            return new BadValue(
                    "a placeholder in '" + text + "' has no value", "Define it, or give a default: ${name:default}.");
        }
    }

    private static boolean holdsVariables(PropertySource<?> source) {
        return source instanceof SystemEnvironmentPropertySource;
    }

    private static boolean isBuiltIn(String name) {
        return name.equals(DEFAULT) || Presets.NAMES.contains(name);
    }

    private static String heading(String policy) {
        return policy.equals(DEFAULT) ? "defaults" : "policies[" + identity(policy) + "]";
    }

    /** Names that differ only in case, dashes or underscores are one policy, as a variable cannot tell them apart. */
    static String identity(String name) {
        return name.strip().replaceAll("[-_\\[\\]]", "").toLowerCase(Locale.ROOT);
    }
}
