package dev.transientretry.migration;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.SourceFile;
import org.openrewrite.java.JavaIsoVisitor;
import org.openrewrite.java.tree.Expression;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaType;
import org.openrewrite.java.tree.TypeUtils;

/** All that the recipe has read of the project. */
final class Inventory {

    final List<Site> sites = new ArrayList<>();
    final Settings settings = new Settings();
    final Effects effects = new Effects();

    /** The types of peers that each source file uses. */
    final Map<Path, Set<String>> peersTypes = new TreeMap<>();

    /** The folders that hold an application. */
    final Set<Path> applications = new LinkedHashSet<>();

    /** The annotations that turn a peer on. */
    final Map<Peer, J.Annotation> switches = new EnumMap<>(Peer.class);

    boolean hasReport;

    private final Map<String, Expression> constants = new HashMap<>();

    /** For each class with a {@code @Recover} method, its ancestry. */
    private final List<List<String>> recovering = new ArrayList<>();

    private @Nullable Resilience4jSettings instances;

    Resilience4jSettings instances() {
        instances = instances != null ? instances : new Resilience4jSettings(settings);
        return instances;
    }

    void read(SourceFile file) {
        Path path = file.getSourcePath();
        hasReport |= path.equals(Report.PATH);
        if (Settings.isOne(path)) {
            settings.add(path, file.printAll());
        } else if (file instanceof J.CompilationUnit java) {
            new Reader(path).visit(java, 0);
        } else if (path.toString().matches(".*\\.(java|kt|groovy)")) {
            // Another language, or a file that could not be parsed. It is left alone, and keeps its dependencies.
            Stream.of(Peer.values())
                    .filter(peer -> file.printAll().contains(peer.packages))
                    .forEach(peer -> typesIn(path).add(peer.packages + "*"));
        }
    }

    /** The value of a literal, of a constant of the project's, or of arithmetic on those; null for anything else. */
    @Nullable
    Object valueOf(@Nullable Expression value) {
        Expression plain = value == null ? null : value.unwrap();
        if (plain instanceof J.Literal literal) {
            return literal.getValue();
        } else if (plain instanceof J.Binary sum
                && valueOf(sum.getLeft()) instanceof Number left
                && valueOf(sum.getRight()) instanceof Number right) {
            return sum.getOperator() == J.Binary.Type.Multiplication
                    ? (Object) (left.doubleValue() * right.doubleValue())
                    : sum.getOperator() == J.Binary.Type.Addition
                            ? (Object) (left.doubleValue() + right.doubleValue())
                            : null;
        }
        JavaType.Variable field = plain instanceof J.Identifier name
                ? name.getFieldType()
                : plain instanceof J.FieldAccess access ? access.getName().getFieldType() : null;
        return field == null ? null : valueOf(constants.get(keyOf(field)));
    }

    boolean uses(Path file, String type) {
        return peersTypes.getOrDefault(file, Set.of()).contains(type);
    }

    boolean usesAnywhere(Predicate<String> type) {
        return peersTypes.values().stream().flatMap(Set::stream).anyMatch(type);
    }

    boolean hasRecoverInAnotherClass(J.ClassDeclaration type) {
        List<String> own = Source.ancestryOf(type.getType()).toList();
        return !own.isEmpty()
                && recovering.stream()
                        .anyMatch(other -> !other.get(0).equals(own.get(0))
                                && (other.contains(own.get(0)) || own.contains(other.get(0))));
    }

    /** The folder of the module that a source file is in. */
    static Path moduleOf(Path file) {
        return Path.of(file.toString().replace('\\', '/').replaceFirst("(^|/)(src/.*|pom\\.xml)$", ""));
    }

    private Set<String> typesIn(Path file) {
        return peersTypes.computeIfAbsent(file, key -> new java.util.TreeSet<>());
    }

    private static String keyOf(JavaType.Variable field) {
        return Source.nameOf(field.getOwner()) + "#" + field.getName();
    }

    private final class Reader extends JavaIsoVisitor<Integer> {

        private final Path file;

        Reader(Path file) {
            this.file = file;
        }

        @Override
        public J.Identifier visitIdentifier(J.Identifier name, Integer unused) {
            String type = Source.nameOf(name.getType());
            if (name.getFieldType() == null
                    && getCursor().firstEnclosing(J.Import.class) == null
                    && Stream.of(Peer.values()).anyMatch(peer -> type.startsWith(peer.packages))) {
                typesIn(file).add(type);
            }
            if (name.getFieldType() != null && type.equals("org.springframework.http.HttpMethod")) {
                called(TypeUtils.asFullyQualified(name.getType()), name.getSimpleName());
            }
            return name;
        }

        @Override
        public J.Annotation visitAnnotation(J.Annotation annotation, Integer unused) {
            J.ClassDeclaration type = getCursor().firstEnclosing(J.ClassDeclaration.class);
            J.MethodDeclaration method =
                    getCursor().getParentTreeCursor().getValue() instanceof J.MethodDeclaration annotated
                            ? annotated
                            : null;
            String name = Source.nameOf(annotation.getType());
            if (type != null) {
                Peer.of(annotation).ifPresent(peer -> sites.add(new Site(peer, file, type, method, annotation)));
                if (name.equals(SpringRetrySites.RECOVER) && type.getType() != null) {
                    recovering.add(Source.ancestryOf(type.getType()).toList());
                }
                if (name.matches("org\\.springframework\\.web\\..*\\.(Post|Patch)(Exchange|Mapping)")
                        && method != null
                        && method.getBody() == null
                        && method.getMethodType() != null) {
                    effects.addWrite(method.getMethodType());
                }
            }
            Peer.enabledBy(annotation).ifPresent(peer -> switches.put(peer, annotation));
            if (name.endsWith(".SpringBootApplication")) {
                applications.add(moduleOf(file));
            }
            return super.visitAnnotation(annotation, unused);
        }

        @Override
        public J.VariableDeclarations.NamedVariable visitVariable(
                J.VariableDeclarations.NamedVariable variable, Integer unused) {
            JavaType.Variable field = variable.getVariableType();
            if (field != null
                    && variable.getInitializer() != null
                    && field.getOwner() instanceof JavaType.FullyQualified) {
                constants.put(keyOf(field), variable.getInitializer());
            }
            return super.visitVariable(variable, unused);
        }

        @Override
        public J.MethodInvocation visitMethodInvocation(J.MethodInvocation call, Integer unused) {
            called(call.getMethodType());
            return super.visitMethodInvocation(call, unused);
        }

        @Override
        public J.MemberReference visitMemberReference(J.MemberReference reference, Integer unused) {
            called(reference.getMethodType());
            return super.visitMemberReference(reference, unused);
        }

        private void called(JavaType.@Nullable Method method) {
            if (method != null) {
                called(method.getDeclaringType(), method.getName());
            }
        }

        private void called(JavaType.@Nullable FullyQualified owner, String name) {
            J.MethodDeclaration caller = getCursor().firstEnclosing(J.MethodDeclaration.class);
            if (caller != null && caller.getMethodType() != null) {
                effects.add(caller.getMethodType(), owner, name);
            }
        }
    }
}
