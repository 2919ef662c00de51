package dev.transientretry.migration;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.TypeUtils;

/** Converts Spring Retry's {@code @Retryable}, with its {@code @Backoff} and its {@code @Recover} methods. */
final class SpringRetrySites {

    static final String RECOVER = "org.springframework.retry.annotation.Recover";

    private static final String CONTEXT = "org.springframework.retry.support.RetrySynchronizationManager";

    /** The cap of an exponential backoff that names none above its delay. */
    private static final long CAP = 30_000;

    private SpringRetrySites() {}

    static void convert(Site site, Inventory project) {
        Attributes old = new Attributes(site.annotation, project);
        old.refuse("stateful", "interceptor", "listeners", "exceptionExpression");
        if (project.uses(site.file, CONTEXT)
                || project.effects
                        .firstReached(site, call -> call.startsWith(CONTEXT))
                        .isPresent()) {
            throw new Unconvertible(
                    "its class, or what it calls, reads RetrySynchronizationManager; use RetryContext.current().attempt(), which counts from 1");
        }
        String attempts = old.placeholder("maxAttemptsExpression");
        if (attempts == null) {
            site.attributes.put("maxAttempts", old.source("maxAttempts", "3"));
        } else {
            site.keys.put("max-attempts", attempts);
        }
        waits(site, new Attributes((J.Annotation) old.get("backoff"), project));
        ExceptionLists.convert(
                site, old.types("retryFor", "include", "value"), old.types("noRetryFor", "exclude"), true);
        recover(site, old, project);
        if (site.method != null
                && Source.nameOf(requireNonNull(site.method.getMethodType()).getReturnType())
                        .matches(".*\\.(Completable?Future|CompletionStage|Mono|Flux)")) {
            site.notes.add("A failure of what this returns is now retried too, and not only one that it throws.");
        }
    }

    static boolean isRecover(J.MethodDeclaration method) {
        return method.getLeadingAnnotations().stream()
                .anyMatch(each -> TypeUtils.isOfClassType(each.getType(), RECOVER));
    }

    private static void waits(Site site, Attributes backoff) {
        backoff.refuse("randomExpression");
        String name = backoff.number("delay", 0) == 0 ? "value" : "delay";
        double delay = backoff.number(name, 1000);
        String setDelay = backoff.placeholder("delayExpression");
        String setMost = backoff.placeholder("maxDelayExpression");
        String setMultiplier = backoff.placeholder("multiplierExpression");
        double multiplier = backoff.number("multiplier", 0);
        boolean capped = setMost != null || backoff.number("maxDelay", 0) > (setDelay == null ? delay : 0);
        boolean grows = setMultiplier != null || multiplier > 0;
        String most = setMost != null
                ? Source.quoted(setMost + "ms")
                : capped ? backoff.time("maxDelay", 0, "ms") : Source.quoted(CAP / 1000 + "s");

        site.attributes.put(
                "delay",
                setDelay != null
                        ? Source.quoted(setDelay + "ms")
                        : grows && !capped && delay > CAP ? most : backoff.time(name, 1000, "ms"));
        if (setMultiplier != null) {
            site.keys.putAll(Map.of("backoff.type", "exponential", "backoff.multiplier", setMultiplier));
        } else if (grows) {
            site.attributes.put("multiplier", multiplier > 1 ? backoff.source("multiplier", "") : "1");
        } else if (capped) {
            site.keys.put("backoff.type", "random");
        }
        if (grows || capped) {
            site.attributes.put("maxDelay", most);
        }
        if (grows && backoff.isTrue("random")) {
            site.keys.put("backoff.jitter", "equal");
            site.notes.add(
                    "Chance made each wait longer, by up to the multiplier. It now makes it shorter, by up to half.");
        }
    }

    private static void recover(Site site, Attributes old, Inventory project) {
        if (project.hasRecoverInAnotherClass(site.type)) {
            throw new Unconvertible("a class above or below its own has a @Recover method");
        }
        String named = old.text("recover");
        List<J.MethodDeclaration> all = site.methodsOfClass().stream()
                .filter(SpringRetrySites::isRecover)
                .toList();
        if (!all.isEmpty()) {
            boolean answersAll = Fallbacks.convert(
                    site,
                    all.stream()
                            .filter(each ->
                                    named.isEmpty() || each.getSimpleName().equals(named))
                            .toList(),
                    true,
                    old.types("notRecoverable"));
            if (!answersAll) {
                site.notes.add(
                        "A failure that no @Recover method took came out as ExhaustedRetryException. It is now thrown as it is.");
            }
        }
    }
}
