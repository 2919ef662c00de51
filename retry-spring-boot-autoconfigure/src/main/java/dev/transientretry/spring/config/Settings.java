package dev.transientretry.spring.config;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.config.Entries.Entry;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** Everything written under {@code transient-retry}, sorted into policies and keys. Immutable once read. */
public final class Settings {

    /** The name of the policy that a bare annotation uses. */
    public static final String DEFAULT = "default";

    private final Mistakes mistakes = new Mistakes();
    private final List<String> unboundVariables = new ArrayList<>();
    private final Layer global = new Layer("transient-retry");
    private final Layer defaults = new Layer(DEFAULT);
    private final Map<String, Layer> policies = new LinkedHashMap<>();
    private final Map<String, Layer> builtIn = new LinkedHashMap<>();

    /** Which source last wrote each list, since a list is replaced whole and never merged. */
    private final Map<List<String>, String> listSources = new HashMap<>();

    private Settings() {
        builtIn.put(DEFAULT, defaults);
        Layer.presets().forEach(preset -> builtIn.put(preset.name, preset));
    }

    /** Reads the environment. Mistakes are kept for {@link Policies} to report with all others. */
    public static Settings read(Environment environment) {
        Settings settings = new Settings();
        List<Entry> entries = Entries.of(environment, settings.mistakes);
        // Files name the policies first, so that a variable can be matched to one however its name is split.
        entries.stream()
                .filter(entry -> !entry.variable()
                        && isUnder("policies", entry)
                        && entry.words().size() > 1)
                .forEach(entry -> settings.policy(entry.words().get(1)));
        entries.forEach(settings::file);
        return settings;
    }

    /** The keys outside policies. A value that cannot be read is reported to {@code mistakes}. */
    public Values global(Mistakes mistakes) {
        return new Values(List.of(global), mistakes);
    }

    /** Whether retrying is on. */
    public boolean enabled() {
        return global(mistakes).get("enabled", Parsers::flag, true);
    }

    /** The order of the advice. */
    public int order() {
        return global(mistakes).get("order", Parsers::integer, Ordered.LOWEST_PRECEDENCE - 1);
    }

    /** How calls reach the retry loop. */
    public TransientRetryProperties.Mode mode() {
        return global(mistakes)
                .get("mode", Parsers.choice(TransientRetryProperties.Mode.class), TransientRetryProperties.Mode.PROXY);
    }

    /** Every value, or list item, that any policy gives to a key. */
    public Stream<String> allValuesOf(String key) {
        return layers().stream()
                .map(layer -> layer.settings.get(key))
                .filter(Objects::nonNull)
                .flatMap(setting -> setting.items().stream());
    }

    Mistakes mistakes() {
        return mistakes;
    }

    public List<String> unboundVariables() {
        return unboundVariables;
    }

    /** The defaults, the presets and the user's policies. */
    List<Layer> layers() {
        return Stream.concat(builtIn.values().stream(), policies.values().stream())
                .toList();
    }

    @Nullable
    Layer layer(String name) {
        return builtIn.getOrDefault(identity(name), policies.get(identity(name)));
    }

    private void file(Entry entry) {
        List<String> words = entry.words();
        if (isUnder("defaults", entry)) {
            file(entry, defaults, Keys.POLICY, words.subList(1, words.size()));
        } else if (!isUnder("policies", entry) || words.size() == 1) {
            file(entry, global, Keys.GLOBAL, words);
        } else {
            int keyStart = entry.variable() ? keyStartInVariable(words) : 2;
            if (keyStart < 0) {
                unboundVariables.add(entry.place());
            } else {
                Layer policy = policy(String.join("-", words.subList(1, keyStart)));
                file(entry, policy, Keys.POLICY, words.subList(keyStart, words.size()));
            }
        }
    }

    private void file(Entry entry, Layer layer, Keys keys, List<String> words) {
        String key = keys.find(words);
        if (key == null) {
            if (entry.variable()) {
                unboundVariables.add(entry.place());
            } else if (!keys.isGroup(words) || !entry.value().isEmpty()) {
                boolean misplaced = Keys.GLOBAL.equals(keys) && Keys.POLICY.find(words) != null;
                mistakes.add(
                        entry.place(),
                        "there is no such key",
                        misplaced ? "Put it under defaults, or under a policy." : keys.remedy(words));
            }
        } else if (keys.isList(key)) {
            boolean continued = entry.source().equals(listSources.put(List.of(layer.name, key), entry.source()))
                    && entry.index() > 0;
            Stream<String> before =
                    continued ? requireNonNull(layer.settings.get(key)).items().stream() : Stream.empty();
            Stream<String> added = entry.index() < 0 ? Stream.of(entry.value().split(",")) : Stream.of(entry.value());
            List<String> items = Stream.concat(before, added)
                    .map(String::strip)
                    .filter(item -> !item.isEmpty())
                    .toList();
            layer.settings.put(key, new Setting(items, entry.place()));
        } else if (entry.index() >= 0) {
            mistakes.add(entry.place(), key + " takes one value, not a list", "Write " + key + ": <value>.");
        } else if (!entry.value().isEmpty() || key.equals("retry-on-result")) {
            layer.settings.put(key, new Setting(List.of(entry.value()), entry.place()));
        }
    }

    /**
     * In {@code POLICIES_MY_API_HARD_TIMEOUT} the policy's name may end at any underscore. A policy that exists wins;
     * otherwise the longest key does, unless the variable begins with the name of one that exists and so has a typo.
     */
    private int keyStartInVariable(List<String> words) {
        int fresh = -1;
        boolean namesKnownPolicy = false;
        for (int start = 2; start < words.size(); start++) {
            boolean known = layer(String.join("", words.subList(1, start))) != null;
            boolean isKey = Keys.POLICY.find(words.subList(start, words.size())) != null;
            if (known && isKey) {
                return start;
            }
            namesKnownPolicy |= known && policies.containsKey(identity(String.join("", words.subList(1, start))));
            fresh = fresh < 0 && isKey ? start : fresh;
        }
        return namesKnownPolicy ? -1 : fresh;
    }

    private Layer policy(String name) {
        if (builtIn.containsKey(identity(name))) {
            mistakes.add(
                    "transient-retry.policies." + name,
                    "the name is taken by " + (identity(name).equals(DEFAULT) ? "the defaults" : "a preset"),
                    identity(name).equals(DEFAULT)
                            ? "Move its keys to transient-retry.defaults."
                            : "Give the policy another name, and extends: " + name + ".");
            return new Layer(name);
        }
        return policies.computeIfAbsent(identity(name), unused -> new Layer(name));
    }

    private static boolean isUnder(String heading, Entry entry) {
        return !entry.words().isEmpty() && Keys.flatten(entry.words().get(0)).equals(heading);
    }

    /** Names that differ only in case, dashes or underscores are one policy, as a variable cannot tell them apart. */
    private static String identity(String name) {
        return name.strip().replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }
}
