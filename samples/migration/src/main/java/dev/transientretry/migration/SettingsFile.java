package dev.transientretry.migration;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;

/** One file of settings. It is changed as text, so that every other line stays as it is. */
final class SettingsFile {

    private static final Pattern YAML_KEY = Pattern.compile("( *)[\"']?([\\w.\\[\\]-]+)[\"']? *:( .*)?");

    private final boolean yaml;
    private final boolean base;
    private final String newline;

    /** Each ends where the next one's separator begins. */
    private final List<String> parts;

    SettingsFile(Path file, String text) {
        String name = file.getFileName().toString();
        this.yaml = !name.endsWith(".properties");
        this.base = name.startsWith("application.");
        this.newline = text.contains("\r\n") ? "\r\n" : "\n";
        this.parts = List.of(text.split(yaml ? "(?m)^(?=---)" : "(?m)^(?=[#!]---)", -1));
    }

    boolean isBase() {
        return base;
    }

    /** The keys of each document, with a list as one value. */
    Stream<Map<String, String>> documents() {
        return parts.stream().map(this::read);
    }

    /**
     * The text with keys added, and with those under a prefix removed but for their comments.
     *
     * @param forAll what goes into the document that applies under every profile, if the file has one
     * @param forOne adds to that what goes into a document with these keys
     */
    String rewritten(
            Map<String, Map<String, String>> forAll,
            java.util.function.BiConsumer<Map<String, Map<String, String>>, Map<String, String>> forOne,
            @Nullable String removed) {
        StringBuilder text = new StringBuilder();
        boolean owed = base;
        for (String part : parts) {
            Map<String, String> keys = read(part);
            Map<String, Map<String, String>> groups = new LinkedHashMap<>();
            if (owed
                    && (!keys.isEmpty() || parts.size() == 1)
                    && keys.keySet().stream().noneMatch(key -> key.startsWith("spring.config.activate."))) {
                forAll.forEach((group, values) -> groups.put(group, new LinkedHashMap<>(values)));
                owed = false;
            }
            forOne.accept(groups, keys);
            text.append(withGroups(removed == null ? part : without(part, removed), groups, keys));
        }
        return owed && !forAll.isEmpty()
                ? withGroups("", forAll, Map.of())
                        + (text.toString().matches("(?s)[#!]?---.*") ? "" : (yaml ? "---" : "#---") + newline)
                        + text
                : text.toString();
    }

    /** A group is a policy by its name, or our other keys under the empty name. One that is there already is left alone. */
    private String withGroups(String part, Map<String, Map<String, String>> groups, Map<String, String> present) {
        StringBuilder added = new StringBuilder();
        groups.forEach((name, keys) -> {
            String group = name.isEmpty() ? "transient-retry." : "transient-retry.policies." + name + ".";
            boolean flat = !yaml || name.isEmpty();
            if (present.keySet().stream()
                    .noneMatch(key -> name.isEmpty()
                            ? keys.keySet().stream().anyMatch(own -> key.equals(group + own))
                            : key.startsWith(group))) {
                added.append(newline).append(flat ? "" : group.replaceFirst("\\.$", ":") + newline);
                keys.forEach((key, value) -> added.append(flat ? group : "  ")
                        .append(key)
                        .append(
                                !yaml
                                        ? "=" + value
                                        : ": " + (value.matches("[\\w.,-]+") ? value : Source.quoted(value)))
                        .append(newline));
            }
        });
        return added.isEmpty()
                ? part
                : part.isBlank() ? added.substring(newline.length()) : part.stripTrailing() + newline + added;
    }

    private String without(String part, String prefix) {
        List<String> kept = new ArrayList<>();
        TreeMap<Integer, String> path = new TreeMap<>();
        boolean removing = false;
        for (String line : part.split("\\R", -1)) {
            Matcher key = YAML_KEY.matcher(line);
            boolean remark = line.isBlank() || line.strip().startsWith("#");
            if (yaml && key.matches()) {
                path.tailMap(key.group(1).length()).clear();
                path.put(key.group(1).length(), key.group(2));
                String at = String.join(".", path.values()) + ".";
                // A heading goes too, if all that is under it does.
                List<String> under = read(part).keySet().stream()
                        .filter(each -> (each + ".").startsWith(at))
                        .toList();
                removing = !under.isEmpty() && under.stream().allMatch(each -> each.startsWith(prefix));
            } else if (!yaml && !remark && line.contains("=")) {
                removing = line.strip().startsWith(prefix);
            }
            if (!removing || line.isBlank()) {
                kept.add(line);
            } else if (line.matches(yaml ? "(.* )?#.*" : "\\s*#.*")) {
                kept.add(line.substring(line.indexOf('#')));
            }
        }
        return String.join(newline, kept);
    }

    private Map<String, String> read(String part) {
        Map<String, String> keys = new LinkedHashMap<>();
        if (yaml) {
            // Maven's own placeholders are not YAML.
            flatten("", new Yaml().load(part.replaceAll("@[\\w.-]+@", "filtered")), keys);
            return keys;
        }
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(part));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        new TreeMap<>(properties).forEach((key, value) -> flatten(key.toString(), value, keys));
        return keys;
    }

    private static void flatten(String name, @Nullable Object value, Map<String, String> keys) {
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, inner) -> flatten((name.isEmpty() ? "" : name + ".") + key, inner, keys));
        } else if (value instanceof List<?> list) {
            list.forEach(item -> flatten(name, item, keys));
        } else if (value != null) {
            keys.merge(
                    name.replaceFirst("\\[\\d+]$", ""), value.toString().strip(), (first, more) -> first + "," + more);
        }
    }
}
