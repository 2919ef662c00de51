package dev.transientretry.migration;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.JavaIsoVisitor;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaType;
import org.openrewrite.java.tree.Space;
import org.openrewrite.java.tree.TypeUtils;

/** Reads the syntax tree. */
final class Source {

    private Source() {}

    /** The tree as it is written, on one line and with no comments. */
    static String textOf(J tree) {
        J bare = requireNonNull(
                new JavaIsoVisitor<Integer>() {
                    @Override
                    public Space visitSpace(@Nullable Space space, Space.Location where, Integer unused) {
                        return space == null || space.isEmpty() ? Space.EMPTY : Space.SINGLE_SPACE;
                    }
                }.visit(tree, 0));
        return bare.printTrimmed(new org.openrewrite.java.JavaPrinter<>()).strip();
    }

    /** Empty if the type is not known. */
    static String nameOf(@Nullable JavaType type) {
        JavaType.FullyQualified named = TypeUtils.asFullyQualified(type);
        return named == null ? "" : named.getFullyQualifiedName();
    }

    /** The type, and all that it extends or implements. */
    static Stream<String> ancestryOf(JavaType.@Nullable FullyQualified type) {
        return type == null || type.getFullyQualifiedName().equals("java.lang.Object")
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(type.getFullyQualifiedName()),
                        Stream.concat(Stream.ofNullable(type.getSupertype()), type.getInterfaces().stream())
                                .flatMap(Source::ancestryOf));
    }

    static List<J.VariableDeclarations> parametersOf(J.MethodDeclaration method) {
        return method.getParameters().stream()
                .filter(J.VariableDeclarations.class::isInstance)
                .map(J.VariableDeclarations.class::cast)
                .toList();
    }

    static @Nullable JavaType typeOf(J.VariableDeclarations parameter) {
        return parameter.getVariables().get(0).getType();
    }

    static String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
