package dev.transientretry.migration;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.openrewrite.ExecutionContext;
import org.openrewrite.ScanningRecipe;
import org.openrewrite.SourceFile;
import org.openrewrite.Tree;
import org.openrewrite.TreeVisitor;
import org.openrewrite.java.tree.J;
import org.openrewrite.text.PlainText;
import org.openrewrite.text.PlainTextParser;
import org.openrewrite.xml.tree.Xml;

/** The recipe. It reads the whole project, makes one plan, and then changes each file by that. */
public final class MoveToTransientRetry extends ScanningRecipe<MoveToTransientRetry.Run> {

    /** The state of one run. */
    public static final class Run {

        private final Inventory project = new Inventory();
        private @Nullable Plan plan;

        private Plan plan() {
            plan = plan != null ? plan : new Plan(project);
            return plan;
        }
    }

    @Override
    public String getDisplayName() {
        return "Move to Transient Retry";
    }

    @Override
    public String getDescription() {
        return "Converts the retry annotations, settings and dependencies of Spring Retry, Spring Framework and Resilience4j.";
    }

    @Override
    public Run getInitialValue(ExecutionContext context) {
        return new Run();
    }

    @Override
    public TreeVisitor<?, ExecutionContext> getScanner(Run run) {
        return new TreeVisitor<Tree, ExecutionContext>() {
            @Override
            public @Nullable Tree visit(@Nullable Tree tree, ExecutionContext context) {
                if (tree instanceof SourceFile file) {
                    run.project.read(file);
                }
                return tree;
            }
        };
    }

    @Override
    public Collection<? extends SourceFile> generate(Run run, ExecutionContext context) {
        Plan plan = run.plan();
        List<SourceFile> made = new ArrayList<>();
        if (!run.project.sites.isEmpty() && !run.project.hasReport) {
            made.add(text(Report.PATH, Report.of(plan)));
        }
        // A library's file would hide that of the application that uses it, so only an application is given one.
        Set<Path> applications = run.project.applications;
        for (Path module : applications.isEmpty()
                ? plan.converted()
                        .map(site -> Inventory.moduleOf(site.file))
                        .limit(1)
                        .toList()
                : applications) {
            Path file = module.resolve("src/main/resources/application.yml");
            if (!plan.policiesIn(module).isEmpty()
                    && run.project
                            .settings
                            .modulesWithABase()
                            .noneMatch(other -> other.equals(module) || !applications.contains(other))) {
                made.add(text(file, rewritten(new SettingsFile(file, ""), module, plan)));
            }
        }
        return made;
    }

    @Override
    public TreeVisitor<?, ExecutionContext> getVisitor(Run run) {
        return new TreeVisitor<Tree, ExecutionContext>() {
            @Override
            public @Nullable Tree visit(@Nullable Tree tree, ExecutionContext context) {
                Plan plan = run.plan();
                if (tree instanceof J.CompilationUnit java) {
                    return run.project.peersTypes.containsKey(java.getSourcePath())
                            ? new JavaEdits(plan).visit(java, context)
                            : java;
                } else if (tree instanceof Xml.Document pom
                        && pom.getSourcePath().endsWith("pom.xml")) {
                    return PomEdits.apply(pom, plan, context);
                }
                if (!(tree instanceof SourceFile file)) {
                    return tree;
                }
                SettingsFile settings = run.project.settings.at(file.getSourcePath());
                String text =
                        settings == null ? null : rewritten(settings, Inventory.moduleOf(file.getSourcePath()), plan);
                return text == null || text.equals(file.printAll())
                        ? file
                        : PlainTextParser.convert(file).withText(text);
            }
        };
    }

    private static String rewritten(SettingsFile file, Path module, Plan plan) {
        boolean unused = plan.hasEmptied(Peer.RESILIENCE4J)
                && !plan.project.usesAnywhere(
                        type -> type.startsWith("io.github.resilience4j.retry.") && !type.contains(".annotation."));
        return file.rewritten(
                plan.policiesIn(module), plan.project.instances()::addTo, unused ? Resilience4jSettings.PREFIX : null);
    }

    private static PlainText text(Path file, String text) {
        return PlainText.builder().sourcePath(file).text(text).build();
    }
}
