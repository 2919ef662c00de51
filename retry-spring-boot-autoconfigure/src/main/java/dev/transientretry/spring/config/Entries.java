package dev.transientretry.spring.config;

import dev.transientretry.spring.mistakes.Mistakes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.StringUtils;

/** Finds the properties under {@code transient-retry} in an environment, however their names are spelt. */
final class Entries {

    private static final String PREFIX = "transientretry";

    /**
     * One property.
     *
     * @param words the parts of its name after the prefix, without a list index
     * @param index its place in a list, or -1
     * @param variable whether it is an environment variable, whose name does not show where a key begins
     */
    record Entry(List<String> words, int index, String value, String place, boolean variable, String source) {}

    private Entries() {}

    /** The entries, those of the source with the lowest precedence first. */
    static List<Entry> of(Environment environment, Mistakes mistakes) {
        List<Entry> entries = new ArrayList<>();
        for (org.springframework.core.env.PropertySource<?> source :
                ((ConfigurableEnvironment) environment).getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> names) {
                entries.addAll(0, of(names, environment, mistakes));
            }
        }
        return entries;
    }

    private static List<Entry> of(EnumerablePropertySource<?> source, Environment environment, Mistakes mistakes) {
        List<Entry> entries = new ArrayList<>();
        boolean variable = source instanceof SystemEnvironmentPropertySource;
        for (String name : source.getPropertyNames()) {
            List<String> words = Keys.flatten(name).startsWith(PREFIX) ? afterPrefix(split(name, variable)) : null;
            if (words == null) {
                continue;
            }
            int index = -1;
            if (words.size() > 2 && words.get(words.size() - 1).matches("[0-9]{1,6}")) {
                index = Integer.parseInt(words.get(words.size() - 1));
                words = words.subList(0, words.size() - 1);
            }
            Origin origin = OriginLookup.getOrigin(source, name);
            String place = name + " ("
                    + (variable ? "environment variable" : origin != null ? origin : source.getName()) + ")";
            Object raw = source.getProperty(name);
            String value = raw instanceof Collection<?> items
                    ? StringUtils.collectionToCommaDelimitedString(items)
                    : raw == null || raw.equals(Map.of()) ? "" : raw.toString();
            try {
                value = environment.resolveRequiredPlaceholders(value);
                entries.add(new Entry(words, index, value.strip(), place, variable, source.getName()));
            } catch (IllegalArgumentException unresolved) {
                mistakes.add(
                        place,
                        "a placeholder in '" + value + "' has no value",
                        "Define it, or give a default: ${name:default}.");
            }
        }
        entries.sort(Comparator.comparingInt(Entry::index));
        return entries;
    }

    private static List<String> split(String name, boolean variable) {
        if (variable) {
            return Stream.of(name.split("[_.]+"))
                    .map(word -> word.toLowerCase(Locale.ROOT))
                    .toList();
        }
        ConfigurationPropertyName parsed = ConfigurationPropertyName.adapt(name, '.');
        return IntStream.range(0, parsed.getNumberOfElements())
                .mapToObj(i -> parsed.getElement(i, ConfigurationPropertyName.Form.ORIGINAL))
                .toList();
    }

    private static @Nullable List<String> afterPrefix(List<String> words) {
        for (int length = 1; length <= Math.min(2, words.size()); length++) {
            if (Keys.flatten(String.join("", words.subList(0, length))).equals(PREFIX)) {
                return words.subList(length, words.size());
            }
        }
        return null;
    }
}
