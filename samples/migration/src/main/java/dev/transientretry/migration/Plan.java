package dev.transientretry.migration;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openrewrite.java.tree.J;

/** What becomes of each site, and what follows from that for the settings and the dependencies. */
final class Plan {

    private static final String POLICY = "migrated";

    /** The types that go when all sites of their library have been converted. */
    private static final Pattern REPLACED = Pattern.compile(
            ".*\\.(retry|resilience)\\.annotation\\.(Retry|Retryable|Backoff|Recover|EnableRetry|EnableResilientMethods)");

    final Inventory project;

    /** By name; under the empty name, our other keys. */
    private final Map<String, Map<String, String>> policies = new LinkedHashMap<>();

    Plan(Inventory project) {
        this.project = project;
        project.sites.forEach(this::convert);
        Surroundings.leaveOverlapping(project.sites);
        converted().forEach(this::givePolicy);
        policies.putAll(project.instances().skeleton());
        policies.put("", Map.of("order", project.instances().order()));
    }

    /** What a module's settings must hold. An application needs nothing of another application, but may use any library. */
    Map<String, Map<String, String>> policiesIn(Path module) {
        Set<String> needed = converted()
                .filter(site -> Inventory.moduleOf(site.file).equals(module)
                        || !project.applications.containsAll(List.of(module, Inventory.moduleOf(site.file))))
                .flatMap(site -> site.policies.stream())
                .collect(Collectors.toSet());
        Map<String, Map<String, String>> own = new LinkedHashMap<>(policies);
        own.keySet().retainAll(needed);
        return own;
    }

    Stream<Site> converted() {
        return project.sites.stream().filter(Site::isConverted);
    }

    Optional<Site> siteOf(J.Annotation annotation) {
        return project.sites.stream()
                .filter(site -> site.annotation.getId().equals(annotation.getId()))
                .findFirst();
    }

    List<Site> sitesOn(J declaration) {
        return project.sites.stream()
                .filter(site ->
                        (site.method != null ? site.method : site.type).getId().equals(declaration.getId()))
                .toList();
    }

    /** Whether some of the peer's sites have been converted, and none is left. */
    boolean hasEmptied(Peer peer) {
        return converted().anyMatch(site -> site.peer == peer)
                && project.sites.stream().noneMatch(site -> site.peer == peer && !site.isConverted())
                && otherUses(peer).values().stream()
                        .flatMap(List::stream)
                        .noneMatch(type ->
                                type.endsWith("*") || (peer != Peer.RESILIENCE4J && type.contains(".annotation.")));
    }

    /** Whether nothing of the peer is used any more. */
    boolean hasReplaced(Peer peer) {
        return hasEmptied(peer) && otherUses(peer).isEmpty();
    }

    /** The peer's types that the recipe does not convert, by file. */
    Map<Path, List<String>> otherUses(Peer peer) {
        Map<Path, List<String>> uses = new TreeMap<>();
        project.peersTypes.forEach((file, types) -> uses.put(
                file,
                types.stream()
                        .filter(type -> type.startsWith(peer.packages)
                                && !REPLACED.matcher(type).matches())
                        .toList()));
        uses.values().removeIf(List::isEmpty);
        return uses;
    }

    private void convert(Site site) {
        try {
            J.MethodDeclaration method = site.method;
            if (!Source.nameOf(site.annotation.getType()).equals(site.peer.annotation)) {
                throw new Unconvertible("it comes through @" + site.annotation.getSimpleName());
            }
            if (site.type.getKind() == J.ClassDeclaration.Kind.Type.Annotation) {
                throw new Unconvertible("it is part of another annotation, whose methods may need different fallbacks");
            }
            if (method != null
                    && Stream.of(J.Modifier.Type.Private, J.Modifier.Type.Static, J.Modifier.Type.Final)
                            .anyMatch(method::hasModifier)) {
                throw new Unconvertible(
                        "no proxy reaches a private, static or final method, so it has never been retried");
            }
            if (method != null && method.getMethodType() == null) {
                throw new Unconvertible("its types are not known; make the project compile first");
            }
            switch (site.peer) {
                case SPRING_RETRY -> SpringRetrySites.convert(site, project);
                case SPRING -> SpringSites.convert(site, project);
                case RESILIENCE4J -> Resilience4jSites.convert(site, project);
            }
            project.effects.noteFor(site).ifPresent(site.notes::add);
            Surroundings.note(site, project);
        } catch (Unconvertible why) {
            site.obstacle = why.getMessage();
        }
    }

    private void givePolicy(Site site) {
        if (site.peer == Peer.RESILIENCE4J) {
            project.instances().use(site.policies);
        } else {
            site.attributes.put("value", Source.quoted(policyFor(site)));
        }
    }

    private String policyFor(Site site) {
        policies.put(
                POLICY, new TreeMap<>(Map.of("backoff.type", "constant", "backoff.jitter", "none", "nested", "retry")));
        site.policies.add(POLICY);
        if (site.keys.isEmpty()) {
            return POLICY;
        }
        Map<String, String> keys = new LinkedHashMap<>(Map.of("extends", POLICY));
        keys.putAll(new TreeMap<>(site.keys));
        String stem = site.name()
                .replaceAll("([a-z\\d])([A-Z])", "$1-$2")
                .replace('.', '-')
                .toLowerCase(Locale.ROOT);
        String name = stem;
        for (int number = 2; !policies.getOrDefault(name, keys).equals(keys); number++) {
            name = stem + "-" + number;
        }
        policies.put(name, keys);
        site.policies.add(name);
        return name;
    }
}
