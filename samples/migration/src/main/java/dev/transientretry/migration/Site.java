package dev.transientretry.migration;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.J;

/**
 * One annotation of a peer, and what becomes of it.
 */
final class Site {

    final Peer peer;
    final Path file;
    final J.ClassDeclaration type;

    /** Null if the annotation is on the class. */
    final J.@Nullable MethodDeclaration method;

    final J.Annotation annotation;

    /** The attributes of the new annotation, as source text. */
    final Map<String, String> attributes = new LinkedHashMap<>();

    /** Keys that no attribute can hold, for a policy of the site's own. */
    final Map<String, String> keys = new LinkedHashMap<>();

    /** The policies that it needs, by name. The empty name stands for our other keys. */
    final Set<String> policies = new LinkedHashSet<>();

    /** Methods to add to the class. */
    final List<String> members = new ArrayList<>();

    /** What will behave differently, as sentences. */
    final List<String> notes = new ArrayList<>();

    /** Why it stays as it is; null if it is converted. */
    @Nullable
    String obstacle;

    Site(Peer peer, Path file, J.ClassDeclaration type, J.@Nullable MethodDeclaration method, J.Annotation annotation) {
        this.peer = peer;
        this.file = file;
        this.type = type;
        this.method = method;
        this.annotation = annotation;
    }

    boolean isConverted() {
        return obstacle == null;
    }

    String name() {
        return type.getSimpleName() + (method == null ? "" : "." + method.getSimpleName());
    }

    /** What the code and the report say of it. */
    List<String> remarks() {
        return obstacle == null ? notes : List.of("Not converted, since " + obstacle + ".");
    }

    List<J.MethodDeclaration> methodsOfClass() {
        return type.getBody().getStatements().stream()
                .filter(J.MethodDeclaration.class::isInstance)
                .map(J.MethodDeclaration.class::cast)
                .toList();
    }

    /** Whether the method or its class has an annotation whose full name matches. */
    boolean has(String pattern) {
        return Stream.concat(
                        type.getLeadingAnnotations().stream(),
                        method == null ? Stream.empty() : method.getLeadingAnnotations().stream())
                .anyMatch(each -> Source.nameOf(each.getType()).matches(pattern));
    }

    void setTypes(String attribute, List<String> types) {
        String literals = types.stream().distinct().map(each -> each + ".class").collect(Collectors.joining(", "));
        if (!types.isEmpty()) {
            attributes.put(attribute, literals.contains(",") ? "{" + literals + "}" : literals);
        }
    }
}
