package dev.transientretry.spring.config;

import static java.util.Objects.requireNonNull;

import dev.transientretry.internal.engine.RetryLog;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** The policies of one reading of the environment. Immutable and thread-safe. */
public final class Policies {

    /**
     * What an annotation sets on top of its policy.
     *
     * @param place the annotation, for messages
     */
    public record Overrides(String place, Map<String, String> keys) {}

    private static final int LONGEST_CHAIN = 20;

    private final Settings settings;
    private final TransientRetryProperties properties;
    private final Environment environment;
    private final PolicyBeans beans;
    private final Mistakes mistakes = new Mistakes();
    private final Map<String, Supplier<EffectivePolicy>> byName = new LinkedHashMap<>();

    /** Builds every policy, with the user's beans in it. */
    public Policies(
            Settings settings, Environment environment, ConfigurableListableBeanFactory beanFactory, RetryLog log) {
        this.environment = environment;
        this.settings = settings;
        this.properties = settings.properties();
        this.beans = new PolicyBeans(
                beanFactory, properties.each(PolicyProperties::classifier).collect(Collectors.toSet()), log);
        mistakes.addAll(settings.mistakes());
        for (String name : settings.policyNames()) {
            // A preset is built when it is first needed. If it clashes with the defaults, that is a mistake only where
            // it is used.
            byName.put(
                    name,
                    Presets.NAMES.contains(name)
                            ? SingletonSupplier.of(() -> assemble(name, null, new Mistakes()))
                            : SingletonSupplier.of(assemble(name, null, mistakes)));
        }
    }

    /** The defaults, the presets and the user's policies, by name. */
    public Map<String, EffectivePolicy> all() {
        Map<String, EffectivePolicy> all = new LinkedHashMap<>();
        byName.forEach((name, policy) -> all.put(name, policy.get()));
        return all;
    }

    /** The policy with this name, in any spelling; null if there is none. */
    public @Nullable EffectivePolicy find(String name) {
        Supplier<EffectivePolicy> policy = byName.get(settings.find(name));
        return policy == null ? null : policy.get();
    }

    /** False if a listener was still being made, so that the policies must be built again once it is there. */
    public boolean isComplete() {
        return beans.isComplete();
    }

    /** What is wrong with the properties themselves. */
    public Mistakes mistakes() {
        return mistakes;
    }

    /** The named policy with {@code overrides} on top. If there is no such policy, the defaults stand in. */
    public EffectivePolicy resolve(String name, Overrides overrides, Mistakes report) {
        String known = known(filledIn(name, overrides.place(), Settings.DEFAULT, report), overrides.place(), report);
        return known == null || (overrides.keys().isEmpty() && !Presets.NAMES.contains(known))
                ? requireNonNull(byName.get(known == null ? Settings.DEFAULT : known))
                        .get()
                : assemble(known, overrides, report);
    }

    private EffectivePolicy assemble(String name, @Nullable Overrides overrides, Mistakes report) {
        List<String> chain = ancestry(name, report);
        chain.remove(Settings.DEFAULT);
        chain.addAll(ancestry(Settings.DEFAULT, report));
        List<List<ConfigurationPropertySource>> layers =
                new ArrayList<>(chain.stream().map(settings::of).toList());
        String place = name.equals(Settings.DEFAULT) ? "transient-retry.defaults" : "transient-retry.policies." + name;
        if (overrides != null) {
            Map<String, Object> keys = new HashMap<>();
            overrides.keys().forEach((key, text) -> {
                String where = key + " of " + overrides.place();
                keys.put(key, Bound.writtenAt(where, filledIn(text, where, "none", report)));
            });
            layers.add(0, List.of(Bound.source(keys)));
            place = overrides.place();
        }
        Bound bound = new Bound(layers, report);
        EffectivePolicy effective = PolicyAssembler.assemble(name, place, bound, beans);
        String unused = known(effective.durable().schedule(), bound.place("durable.schedule"), report);
        return effective;
    }

    /** The text with its placeholders resolved. If one is not set, that is a mistake, and the stand-in is returned. */
    private String filledIn(String text, String place, String standIn, Mistakes report) {
        try {
            return environment.resolveRequiredPlaceholders(text).strip();
        } catch (IllegalArgumentException unset) {
            report.add(
                    place,
                    "a placeholder in '" + text + "' is not set",
                    "Set that property, or give it a default, as in ${name:default}.");
            return standIn;
        }
    }

    /** The policy and all that it extends, the nearest first. */
    private List<String> ancestry(String name, Mistakes report) {
        List<String> chain = new ArrayList<>();
        for (String next = name; next != null; ) {
            if (chain.contains(next)) {
                List<String> members = chain.subList(chain.indexOf(next), chain.size()).stream()
                        .sorted()
                        .toList();
                report.add(
                        "transient-retry.policies." + members.get(0),
                        "extends makes a cycle of " + String.join(", ", members),
                        "Remove extends from one of them.");
                break;
            }
            if (chain.size() == LONGEST_CHAIN) {
                report.add(
                        "transient-retry.policies",
                        "extends makes a chain of more than " + LONGEST_CHAIN + " policies",
                        "Extend a common policy directly.");
                return new ArrayList<>(List.of(name));
            }
            chain.add(next);
            PolicyProperties own = next.equals(Settings.DEFAULT)
                    ? properties.defaults()
                    : properties.policies().get(Settings.identity(next));
            next = own == null || own.parent() == null
                    ? null
                    : known(own.parent(), new Bound(List.of(settings.of(next)), report).place("extends"), report);
        }
        return chain;
    }

    private @Nullable String known(String name, String place, Mistakes report) {
        String known = settings.find(name);
        if (known == null) {
            report.add(
                    place,
                    "there is no policy '" + name + "'",
                    Mistakes.suggest(name, settings.policyNames()) + " Or declare transient-retry.policies." + name
                            + ".");
        }
        return known;
    }
}
