package dev.transientretry.spring.config;

import dev.transientretry.RetryPolicy;
import java.util.List;

/** Finds lists of exceptions that undo each other. A list may still narrow one that it inherits. */
final class Contradictions {

    private Contradictions() {}

    static void check(RetryPolicy policy, Bound bound) {
        boolean only = !policy.retryOnlyOn().isEmpty();
        String key = only ? "retry-only-on" : "retry-on";
        if (only && !policy.retryOn().isEmpty() && bound.layerOf("retry-on") <= bound.layerOf(key)) {
            report(bound, "retry-on", "it has no effect beside retry-only-on", "Put all the types in retry-only-on.");
        }
        for (Class<?> retried : bound.layerOf(key) <= bound.layerOf("abort-on")
                ? (only ? policy.retryOnlyOn() : policy.retryOn())
                : List.<Class<?>>of()) {
            policy.abortOn().stream()
                    .filter(aborted -> aborted.isAssignableFrom(retried))
                    .findFirst()
                    .ifPresent(
                            aborted -> report(
                                    bound,
                                    key,
                                    retried.getSimpleName() + " can never be retried, since abort-on has "
                                            + aborted.getSimpleName(),
                                    "Remove " + aborted.getSimpleName()
                                            + " from abort-on. To retry nothing but your own types, list them in retry-only-on."));
        }
    }

    private static void report(Bound bound, String key, String problem, String remedy) {
        bound.check(bound.place(key), () -> Values.require(false, problem, remedy));
    }
}
