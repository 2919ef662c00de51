package dev.transientretry.migration;

import java.util.List;
import org.openrewrite.java.tree.J;

/** What the rest of the project does to a site: the switch that turns it on, listeners, and annotations that reach the same method. */
final class Surroundings {

    private static final String LISTENERS =
            "org\\.springframework\\.(retry\\.(RetryListener|listener\\..*)|resilience\\.retry\\.MethodRetryEvent)";

    private Surroundings() {}

    /** Adds what the site loses or gains to its notes. */
    static void note(Site site, Inventory project) {
        if (project.usesAnywhere(type -> type.startsWith(site.peer.packages) && type.matches(LISTENERS))) {
            site.notes.add("The old library's listener is no longer told of it. Use a bean of our RetryListener.");
        }
        J.Annotation on = project.switches.get(site.peer);
        if (on != null && new Attributes(on, project).get("order") != null) {
            site.notes.add("@" + on.getSimpleName() + " gave it an order. Set transient-retry.order to the same.");
        }
        if (on == null && site.peer.enabledBy != null && !project.applications.isEmpty()) {
            site.notes.add("Nothing in this project turns the old annotation on, so it may never have been retried.");
        }
    }

    /**
     * A library applies only its nearest annotation to a method. Two libraries would each apply their own, so a site stays if it
     * shares a method with one that stays, or with another library's.
     */
    static void leaveOverlapping(List<Site> sites) {
        boolean changed = false;
        for (Site site : sites) {
            if (site.isConverted()
                    && sites.stream()
                            .anyMatch(other ->
                                    (!other.isConverted() || other.peer != site.peer) && overlap(site, other))) {
                site.obstacle = "another annotation that stays reaches the same method, and the two would multiply";
                changed = true;
            }
        }
        if (changed) {
            leaveOverlapping(sites);
        }
    }

    private static boolean overlap(Site one, Site other) {
        // Two modules may each have a class of one name.
        boolean sameClass = one.type.getId().equals(other.type.getId());
        boolean related = inherits(one, other) || inherits(other, one);
        if (one.method == null || other.method == null) {
            return sameClass || related;
        }
        return one.method.getId().equals(other.method.getId())
                || (related && one.method.getSimpleName().equals(other.method.getSimpleName()));
    }

    private static boolean inherits(Site below, Site above) {
        return Source.ancestryOf(below.type.getType()).skip(1).anyMatch(Source.nameOf(above.type.getType())::equals);
    }
}
