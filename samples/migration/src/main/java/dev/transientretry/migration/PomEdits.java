package dev.transientretry.migration;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.openrewrite.ExecutionContext;
import org.openrewrite.xml.AddToTagVisitor;
import org.openrewrite.xml.RemoveContentVisitor;
import org.openrewrite.xml.tree.Xml;

/** Adds the starter to a module that has a converted site, and removes the peers that nothing uses any more. */
final class PomEdits {

    private static final String STARTER = "retry-spring-boot-starter";

    private PomEdits() {}

    static Xml.Document apply(Xml.Document pom, Plan plan, ExecutionContext context) {
        Path module = Inventory.moduleOf(pom.getSourcePath());
        Xml.Document changed = pom;
        Xml.Tag dependencies = pom.getRoot().getChild("dependencies").orElse(null);
        List<Xml.Tag> declared = dependencies == null ? List.of() : dependencies.getChildren("dependency");
        if (plan.converted().anyMatch(site -> Inventory.moduleOf(site.file).equals(module))
                && declared.stream().noneMatch(each -> artifactOf(each).equals(STARTER))) {
            String starter = "<dependency>\n<groupId>dev.transientretry</groupId>\n<artifactId>" + STARTER
                    + "</artifactId>\n<version>" + version() + "</version>\n</dependency>";
            changed = (Xml.Document) new AddToTagVisitor<ExecutionContext>(
                            dependencies == null ? pom.getRoot() : dependencies,
                            Xml.Tag.build(
                                    dependencies == null
                                            ? "<dependencies>\n" + starter + "\n</dependencies>"
                                            : starter))
                    .visitNonNull(changed, context);
        }
        for (Xml.Tag each : declared) {
            if (Stream.of(Peer.values())
                    .anyMatch(peer -> peer.artifacts != null
                            && artifactOf(each).matches(peer.artifacts)
                            && plan.hasReplaced(peer))) {
                changed = (Xml.Document)
                        new RemoveContentVisitor<ExecutionContext>(each, false, false).visitNonNull(changed, context);
            }
        }
        return changed;
    }

    private static String artifactOf(Xml.Tag dependency) {
        return dependency.getChildValue("artifactId").orElse("");
    }

    private static String version() {
        try (InputStream text = requireNonNull(PomEdits.class.getResourceAsStream("version"))) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
