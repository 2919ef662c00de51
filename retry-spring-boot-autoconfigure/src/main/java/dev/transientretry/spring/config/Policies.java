package dev.transientretry.spring.config;

import static java.util.Objects.requireNonNull;

import dev.transientretry.internal.engine.RetryLog;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** The policies of one reading of the environment. Immutable and thread-safe. */
public final class Policies {

    private final Settings settings;
    private final PolicyBeans beans;
    private final Mistakes mistakes = new Mistakes();
    private final Map<String, EffectivePolicy> byName = new LinkedHashMap<>();

    public Policies(Settings settings, ConfigurableListableBeanFactory beanFactory, RetryLog log) {
        this.settings = settings;
        this.beans =
                new PolicyBeans(beanFactory, settings.allValuesOf("classifier").collect(Collectors.toSet()), log);
        checkGlobalKeys();
        for (Layer layer : settings.layers()) {
            // A preset that clashes with the defaults is a mistake only where it is used.
            Mistakes report = isPreset(layer) ? new Mistakes() : mistakes;
            byName.put(layer.name, assemble(layer, null, report));
        }
    }

    /** The defaults, the presets and the user's policies, by name. */
    public Map<String, EffectivePolicy> all() {
        return Collections.unmodifiableMap(byName);
    }

    /** The policy with this name, in any spelling; null if there is none. */
    public @Nullable EffectivePolicy find(String name) {
        Layer layer = settings.layer(name);
        return layer == null ? null : byName.get(layer.name);
    }

    /** What is wrong with the properties themselves. */
    public Mistakes mistakes() {
        return mistakes;
    }

    /** The named policy with {@code overrides} on top. If there is no such policy, the defaults stand in. */
    public EffectivePolicy resolve(String name, Layer overrides, Mistakes report) {
        Layer layer = known(name, overrides.name, report);
        if (layer == null) {
            return requireNonNull(byName.get(Settings.DEFAULT));
        }
        return overrides.settings.isEmpty() && !isPreset(layer)
                ? requireNonNull(byName.get(layer.name))
                : assemble(layer, overrides, report);
    }

    private EffectivePolicy assemble(Layer layer, @Nullable Layer overrides, Mistakes report) {
        List<Layer> layers = new ArrayList<>(ancestry(requireNonNull(settings.layer(Settings.DEFAULT)), report));
        ancestry(layer, report).stream()
                .filter(each -> !each.name.equals(Settings.DEFAULT))
                .forEach(layers::add);
        String place = layer.name.equals(Settings.DEFAULT)
                ? "transient-retry.defaults"
                : "transient-retry.policies." + layer.name;
        if (overrides != null) {
            layers.add(overrides);
            place = overrides.name;
        }
        Values values = new Values(layers, report);
        EffectivePolicy effective = PolicyAssembler.assemble(layer.name, place, values, beans);
        Layer unused = known(effective.durable().schedule(), values.place("durable.schedule"), report);
        return effective;
    }

    /** The layer and all that it extends, the most distant first. */
    private List<Layer> ancestry(Layer layer, Mistakes report) {
        List<Layer> chain = new ArrayList<>();
        for (Layer next = layer; next != null; ) {
            chain.add(0, next);
            Setting parent = next.settings.get("extends");
            next = parent == null ? null : known(parent.text(), parent.place(), report);
            if (next != null && chain.contains(next)) {
                List<String> members = chain.subList(0, chain.indexOf(next) + 1).stream()
                        .map(each -> each.name)
                        .sorted()
                        .toList();
                report.add(
                        "transient-retry.policies." + members.get(0),
                        "extends makes a cycle of " + String.join(", ", members),
                        "Remove extends from one of them.");
                break;
            }
        }
        return chain;
    }

    private @Nullable Layer known(String name, String place, Mistakes report) {
        Layer layer = settings.layer(name);
        if (layer == null) {
            List<String> names =
                    settings.layers().stream().map(each -> each.name).toList();
            report.add(
                    place,
                    "there is no policy '" + name + "'",
                    Mistakes.suggest(name, names) + " Or declare transient-retry.policies." + name + ".");
        }
        return layer;
    }

    private void checkGlobalKeys() {
        // Reading a key reports a bad value.
        List<?> unused = List.of(settings.enabled(), settings.order(), settings.mode());
        mistakes.addAll(settings.mistakes());
    }

    private static boolean isPreset(Layer layer) {
        return Layer.presets().stream().anyMatch(preset -> preset.name.equals(layer.name));
    }
}
