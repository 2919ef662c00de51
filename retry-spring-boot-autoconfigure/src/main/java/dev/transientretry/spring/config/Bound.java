package dev.transientretry.spring.config;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginTrackedValue;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.util.StringUtils;

/** Has Boot's binder read layers of properties, of which the first wins. A bad value becomes a mistake, and binding goes on. */
final class Bound implements BindHandler {

    /** The key and where it was written. */
    private record Place(String text) implements Origin {}

    private final List<List<ConfigurationPropertySource>> layers;
    private final Mistakes mistakes;
    private final Binder binder;

    Bound(List<List<ConfigurationPropertySource>> layers, Mistakes mistakes) {
        this.layers = layers;
        this.mistakes = mistakes;
        this.binder = new Binder(
                layers.stream().flatMap(List::stream).toList(),
                value -> {
                    if (value instanceof BadValue unresolved) {
                        throw unresolved;
                    }
                    return value;
                },
                Values.CONVERSIONS,
                null,
                this);
    }

    /** A source of values that come from {@link #writtenAt}. */
    static ConfigurationPropertySource source(Map<String, Object> values) {
        return requireNonNull(
                ConfigurationPropertySource.from(new OriginTrackedMapPropertySource("transient-retry", values, true)));
    }

    static Object writtenAt(String place, Object value) {
        return requireNonNull(OriginTrackedValue.of(value, new Place(place)));
    }

    <T> T as(Class<T> type) {
        return binder.bindOrCreate("", type);
    }

    /** The key and where it was written. */
    String place(String key) {
        ConfigurationProperty property = find(key);
        return property == null ? key : placeOf(property);
    }

    /** Whether anything sets the key, even to {@code none}. */
    boolean has(String key) {
        return find(key) != null;
    }

    /** The layer that sets the key, counted from the one that wins; their number if none does. */
    int layerOf(String key) {
        int layer = 0;
        while (layer < layers.size() && find(layers.get(layer), key) == null) {
            layer++;
        }
        return layer;
    }

    /** Every key of a policy that something set, as it was written. */
    Map<String, String> asText() {
        Map<String, String> text = new TreeMap<>();
        for (String key : Keys.POLICY.all()) {
            ConfigurationProperty property = find(key);
            if (property != null) {
                text.put(
                        key,
                        Keys.isList(key)
                                ? String.join(
                                        ",",
                                        binder.bind(key, Bindable.listOf(String.class))
                                                .orElseGet(List::of))
                                : property.getValue().toString());
            }
        }
        return text;
    }

    /** Hands the key's value on if it has one. What the receiver refuses is a mistake at the key's place. */
    <T> void apply(String key, @Nullable T value, Consumer<T> receiver) {
        if (value != null) {
            check(place(key), () -> receiver.accept(value));
        }
    }

    void check(String place, Runnable step) {
        try {
            step.run();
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
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object value) {
        return value instanceof Record
                ? value
                : Values.checked(name.getLastElement(ConfigurationPropertyName.Form.DASHED), value);
    }

    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception failure) {
        ConfigurationProperty property = failure instanceof UnboundConfigurationPropertiesException gap
                ? gap.getUnboundProperties().iterator().next()
                : requireNonNull(context.getConfigurationProperty());
        BadValue bad =
                Values.explain(property.getValue().toString(), target.getType().toClass(), failure);
        mistakes.add(placeOf(property), String.valueOf(bad.getMessage()), bad.remedy());
        return null;
    }

    private @Nullable ConfigurationProperty find(String key) {
        int layer = layerOf(key);
        return layer == layers.size() ? null : find(layers.get(layer), key);
    }

    private static @Nullable ConfigurationProperty find(List<ConfigurationPropertySource> layer, String key) {
        ConfigurationPropertyName name = ConfigurationPropertyName.of(key);
        ConfigurationProperty found = null;
        for (int i = 0; found == null && i < layer.size(); i++) {
            found = layer.get(i).getConfigurationProperty(name);
            found = found == null && Keys.isList(key)
                    ? layer.get(i).getConfigurationProperty(name.append("[0]"))
                    : found;
        }
        return found;
    }

    private static String placeOf(ConfigurationProperty property) {
        return ((Place) requireNonNull(((PropertySourceOrigin) requireNonNull(property.getOrigin())).getOrigin()))
                .text();
    }
}
