package dev.transientretry.spring.config;

import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Reads keys from layers of which the later win. A bad value becomes a mistake, and the reading goes on. */
public final class Values {

    private final Map<String, Setting> merged = new TreeMap<>();
    private final Map<String, Integer> depths = new HashMap<>();
    private final Mistakes mistakes;

    Values(List<Layer> layers, Mistakes mistakes) {
        this.mistakes = mistakes;
        for (int depth = 0; depth < layers.size(); depth++) {
            for (Map.Entry<String, Setting> setting : layers.get(depth).settings.entrySet()) {
                merged.put(setting.getKey(), setting.getValue());
                depths.put(setting.getKey(), depth);
            }
        }
    }

    /** The key's value; null if it is unset, cleared or bad. The parser throws {@link BadValue} for a bad one. */
    public <T> @Nullable T find(String key, Function<String, @Nullable T> parser) {
        Setting setting = merged.get(key);
        return setting == null ? null : attempt(setting.place(), () -> parser.apply(setting.text()));
    }

    /** As {@link #find}, with a default. */
    public <T> T get(String key, Function<String, @Nullable T> parser, T otherwise) {
        T value = find(key, parser);
        return value == null ? otherwise : value;
    }

    /** Hands the key's value on if it has one. What the receiver refuses is a mistake at the key's place. */
    <T> void apply(String key, Function<String, @Nullable T> parser, Consumer<T> receiver) {
        T value = find(key, parser);
        if (value != null) {
            check(place(key), () -> receiver.accept(value));
        }
    }

    <T> void applyList(String key, Function<String, T> parser, Consumer<List<T>> receiver) {
        Setting setting = merged.get(key);
        if (setting != null) {
            List<T> items = setting.items().stream()
                    .map(item -> attempt(setting.place(), () -> parser.apply(item)))
                    .filter(Objects::nonNull)
                    .toList();
            check(setting.place(), () -> receiver.accept(items));
        }
    }

    /** The key and where it was written. */
    public String place(String key) {
        Setting setting = merged.get(key);
        return setting == null ? key : setting.place();
    }

    /** The layer that set the key, counted from 0; -1 if none did. */
    int depth(String key) {
        return depths.getOrDefault(key, -1);
    }

    Map<String, String> asText() {
        Map<String, String> text = new TreeMap<>();
        merged.forEach((key, setting) -> text.put(key, setting.text()));
        return text;
    }

    void check(String place, Runnable step) {
        attempt(place, () -> {
            step.run();
            return null;
        });
    }

    <T> @Nullable T attempt(String place, Supplier<@Nullable T> step) {
        try {
            return step.get();
        } catch (BadValue bad) {
            mistakes.add(place, String.valueOf(bad.getMessage()), bad.remedy());
        } catch (IllegalArgumentException refused) {
            // The core words its refusals as "problem: remedy", or as a range.
            String[] parts = String.valueOf(refused.getMessage()).split(": ", 2);
            mistakes.add(
                    place,
                    parts[0],
                    parts.length == 2 ? StringUtils.capitalize(parts[1]) + "." : "Use a value in that range.");
        }
        return null;
    }
}
