package dev.transientretry.migration;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The list of all that the recipe has done, left, or changed the behaviour of. */
final class Report {

    static final Path PATH = Path.of("transient-retry-migration.md");

    private Report() {}

    static String of(Plan plan) {
        List<Site> sites = plan.project.sites;
        return "# The move to Transient Retry\n\n" + plan.converted().count() + " of " + sites.size()
                + " annotations were converted. Delete this file once you have worked through it.\n"
                + section(
                        "Left as they were",
                        sites.stream().filter(site -> !site.isConverted()).flatMap(Report::lines))
                + section("Converted, with a change", plan.converted().flatMap(Report::lines))
                + section(
                        "Other uses of the old libraries",
                        Stream.of(Peer.values())
                                .flatMap(peer -> plan.otherUses(peer).entrySet().stream())
                                .map(use -> "`" + use.getKey() + "`: " + String.join(", ", use.getValue())))
                + section(
                        "What changes for every converted method",
                        Stream.of(
                                "A POST, a commit, a message or a mail that may have taken effect is not repeated. The list above may miss some.",
                                "A database failure inside a caller's transaction goes to that caller, with no retry and no fallback.",
                                "An interrupt, a cancellation or an Error is never retried.",
                                "A listed exception also matches as the cause of another.",
                                "A wait is at least as long as a server's Retry-After. If that is above 30 seconds, the call gives up.",
                                "In a long outage, retries stop when the retry budget is empty."));
    }

    private static Stream<String> lines(Site site) {
        return site.remarks().stream().map(remark -> "`" + site.name() + "` in `" + site.file + "`: " + remark);
    }

    private static String section(String title, Stream<String> lines) {
        String list = lines.map(line -> "- " + line + "\n").collect(Collectors.joining());
        return list.isEmpty() ? "" : "\n## " + title + "\n\n" + list;
    }
}
