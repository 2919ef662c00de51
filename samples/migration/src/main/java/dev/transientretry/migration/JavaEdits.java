package dev.transientretry.migration;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.ExecutionContext;
import org.openrewrite.internal.ListUtils;
import org.openrewrite.java.JavaIsoVisitor;
import org.openrewrite.java.JavaParser;
import org.openrewrite.java.JavaTemplate;
import org.openrewrite.java.tree.Comment;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.Space;
import org.openrewrite.java.tree.TextComment;
import org.openrewrite.marker.Markers;

/** Carries out the plan in one Java file. */
final class JavaEdits extends JavaIsoVisitor<ExecutionContext> {

    private static final String OURS = "dev.transientretry.spring.TransientRetry";
    private static final int LONGEST_LINE = 96;
    private static final String TODO = " TODO Transient Retry: ";

    private final Plan plan;

    JavaEdits(Plan plan) {
        this.plan = plan;
    }

    @Override
    public J.Annotation visitAnnotation(J.Annotation annotation, ExecutionContext context) {
        Site site = plan.siteOf(annotation).filter(Site::isConverted).orElse(null);
        if (site == null) {
            return annotation;
        }
        maybeAddImport(OURS, false);
        Stream.of(site.peer.annotation, "org.springframework.retry.annotation.Backoff", "java.util.concurrent.TimeUnit")
                .forEach(this::maybeRemoveImport);
        Map<String, String> attributes = new LinkedHashMap<>(Map.of("value", ""));
        attributes.putAll(site.attributes);
        String arguments = attributes.size() == 1
                ? requireNonNull(attributes.get("value"))
                : attributes.entrySet().stream()
                        .map(each -> each.getKey() + " = " + each.getValue())
                        .collect(Collectors.joining(", "));
        J.Annotation ours = JavaTemplate.builder("@TransientRetry(" + arguments + ")")
                .imports(OURS)
                .javaParser(JavaParser.fromJavaVersion()
                        .dependsOn("package dev.transientretry.spring; public @interface TransientRetry {}"))
                .build()
                .apply(getCursor(), annotation.getCoordinates().replace());
        String indent =
                getCursor().getParentTreeCursor().<J>getValue().getPrefix().getIndent();
        Space nextLine = Space.format("\n" + indent + (indent.contains("\t") ? "\t\t" : " ".repeat(8)));
        return arguments.length() <= LONGEST_LINE
                ? ours
                : ours.withArguments(ListUtils.map(ours.getArguments(), each -> each.withPrefix(nextLine)));
    }

    @Override
    public J.MethodDeclaration visitMethodDeclaration(J.MethodDeclaration method, ExecutionContext context) {
        J.MethodDeclaration changed = super.visitMethodDeclaration(method, context);
        J.ClassDeclaration type = getCursor().firstEnclosing(J.ClassDeclaration.class);
        List<Site> served = type == null
                ? List.of()
                : sitesIn(type).filter(site -> site.peer == Peer.SPRING_RETRY).toList();
        if (SpringRetrySites.isRecover(method)
                && !served.isEmpty()
                && served.stream().allMatch(Site::isConverted)) {
            changed = without(changed, SpringRetrySites.RECOVER, context);
        }
        return withRemarks(changed, plan.sitesOn(method));
    }

    @Override
    public J.ClassDeclaration visitClassDeclaration(J.ClassDeclaration type, ExecutionContext context) {
        J.ClassDeclaration changed = super.visitClassDeclaration(type, context);
        for (String member : sitesIn(type)
                .filter(Site::isConverted)
                .flatMap(site -> site.members.stream())
                .toList()) {
            changed = JavaTemplate.builder(member)
                    .contextSensitive()
                    .build()
                    .apply(
                            updateCursor(changed),
                            changed.getBody().getCoordinates().lastStatement());
        }
        for (J.Annotation each : type.getLeadingAnnotations()) {
            if (Peer.enabledBy(each).filter(plan::hasEmptied).isPresent()) {
                changed = without(changed, Source.nameOf(each.getType()), context);
            }
        }
        return withRemarks(changed, plan.sitesOn(type));
    }

    private Stream<Site> sitesIn(J.ClassDeclaration type) {
        return plan.project.sites.stream().filter(site -> site.type.getId().equals(type.getId()));
    }

    @SuppressWarnings("unchecked")
    private <D extends J> D without(D declaration, String annotation, ExecutionContext context) {
        maybeRemoveImport(annotation);
        return (D) new org.openrewrite.java.RemoveAnnotationVisitor(
                        new org.openrewrite.java.AnnotationMatcher("@" + annotation))
                .visitNonNull(declaration, context, getCursor().getParentOrThrow());
    }

    /** Puts what the recipe has to say, and any comment from inside a replaced annotation, in front of the declaration. */
    private static <D extends J> D withRemarks(D declaration, List<Site> sites) {
        List<Comment> comments = new ArrayList<>(declaration.getComments());
        String suffix = "\n" + declaration.getPrefix().getIndent();
        for (Site site : sites) {
            if (site.isConverted()) {
                commentsIn(site.annotation).forEach(comment -> comments.add(comment.withSuffix(suffix)));
            }
            site.remarks().stream()
                    .map(remark -> TODO + remark)
                    .filter(text -> comments.stream()
                            .noneMatch(each -> each instanceof TextComment said
                                    && said.getText().equals(text)))
                    .toList()
                    .forEach(text -> comments.add(new TextComment(false, text, suffix, Markers.EMPTY)));
        }
        return comments.size() == declaration.getComments().size() ? declaration : declaration.withComments(comments);
    }

    private static List<Comment> commentsIn(J.Annotation annotation) {
        return new JavaIsoVisitor<List<Comment>>() {
            @Override
            public Space visitSpace(@Nullable Space space, Space.Location where, List<Comment> found) {
                Space given = space == null ? Space.EMPTY : space;
                found.addAll(given.getComments());
                return given;
            }
        }.reduce(annotation.withPrefix(Space.EMPTY), new ArrayList<>());
    }
}
