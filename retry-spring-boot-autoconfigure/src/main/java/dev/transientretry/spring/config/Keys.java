package dev.transientretry.spring.config;

import static dev.transientretry.spring.mistakes.Mistakes.flatten;

import dev.transientretry.spring.mistakes.Mistakes;
import java.lang.reflect.RecordComponent;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;

/** The keys that a properties record declares, found by any spelling that differs only in case and punctuation. */
public final class Keys {

    /** The keys of a policy. */
    public static final Keys POLICY = new Keys(PolicyProperties.class);

    /** The keys outside policies. */
    public static final Keys GLOBAL = new Keys(TransientRetryProperties.class);

    /** What other libraries call our keys. */
    private static final Map<String, String> ELSEWHERE = Map.ofEntries(
            Map.entry("maxretries", "max-attempts (which counts the first call too, so add 1)"),
            Map.entry("retries", "max-attempts (which counts the first call too, so add 1)"),
            Map.entry("waitduration", "backoff.delay"),
            Map.entry("retryexceptions", "retry-on"),
            Map.entry("retryfor", "retry-on"),
            Map.entry("includes", "retry-on"),
            Map.entry("ignoreexceptions", "abort-on"),
            Map.entry("noretryfor", "abort-on"),
            Map.entry("excludes", "abort-on"),
            Map.entry("baseconfig", "extends"),
            Map.entry("backoff", "backoff.type"),
            Map.entry("instances", "policies"),
            Map.entry("policy", "policies"),
            Map.entry("default", "defaults"));

    private final Map<String, String> byFlatName = new LinkedHashMap<>();

    /** The last words of the keys that take a list. */
    private final Set<String> lists = new HashSet<>();

    private final Set<String> groups = new HashSet<>(Set.of(""));

    private Keys(Class<?> properties) {
        collect(properties, "");
    }

    /** All keys, as the docs spell them. */
    public List<String> all() {
        return List.copyOf(byFlatName.values());
    }

    @Nullable
    String find(List<String> words) {
        return byFlatName.get(flatten(String.join("", words)));
    }

    /** Whether the key, with or without a policy in front of it, takes a list. */
    static boolean isList(String key) {
        String last = key.substring(key.lastIndexOf('.') + 1);
        return POLICY.lists.contains(last) || GLOBAL.lists.contains(last);
    }

    /** Whether the words name a heading, such as {@code backoff}, and no key. */
    boolean isGroup(List<String> words) {
        return groups.contains(flatten(String.join("", words)));
    }

    /** What to write in place of an unknown key. */
    String remedy(List<String> words) {
        String flat = flatten(String.join("", words));
        String known = ELSEWHERE.getOrDefault(flat, words.isEmpty() ? null : ELSEWHERE.get(flatten(words.get(0))));
        if (known != null && (words.size() == 1 || !isGroup(words.subList(0, 1)))) {
            return "Use " + known + ".";
        }
        // A key at the wrong depth is a likelier mistake than a misspelt one.
        String last = words.isEmpty() ? "" : flatten(words.get(words.size() - 1));
        return all().stream()
                .filter(key -> flatten(key.substring(key.lastIndexOf('.') + 1)).equals(last))
                .findFirst()
                .map(key -> "Did you mean " + key + "?")
                .orElseGet(() -> Mistakes.suggest(flat, all()));
    }

    private void collect(Class<?> record, String prefix) {
        for (RecordComponent component : record.getRecordComponents()) {
            String name = component.getName().equals("parent")
                    ? "extends"
                    : DataObjectPropertyName.toDashedForm(component.getName());
            Class<?> type = component.getType();
            if (type == PolicyProperties.class || type == Map.class || type.isRecord()) {
                groups.add(flatten(prefix + name));
                if (type != PolicyProperties.class && type != Map.class) {
                    collect(type, prefix + name + ".");
                }
            } else {
                byFlatName.put(flatten(prefix + name), prefix + name);
                if (type == List.class) {
                    lists.add(name);
                }
            }
        }
    }
}
