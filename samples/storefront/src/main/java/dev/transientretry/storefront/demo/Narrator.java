package dev.transientretry.storefront.demo;

import dev.transientretry.Attempt;
import dev.transientretry.RetryListener;
import dev.transientretry.Verdict;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Prints the attempts of the policy that the tour is showing. Any {@link RetryListener} bean is told of all calls. */
@Component
class Narrator implements RetryListener {

    private volatile String shown = "";

    private volatile boolean finished;

    void finish() {
        finished = true;
    }

    boolean hasFinished() {
        return finished;
    }

    /** Runs a scene, which returns its last line. */
    void scene(String title, String policy, Supplier<String> scene) {
        System.out.println("\n" + title);
        shown = policy;
        try {
            System.out.println("  => " + scene.get());
        } catch (RuntimeException failure) {
            // The upstream's controls answer during the tour, so a scene can meet faults that it did not ask for.
            System.out.println("  => failed with " + failure);
        } finally {
            shown = "";
        }
    }

    @Override
    public void onAttempt(AttemptEvent event) {
        if (event.policy().equals(shown)) {
            Attempt attempt = event.attempt();
            // Leaves out the exception's package and its root cause.
            String what = attempt.failed() ? attempt.summary().replaceAll("^\\S*\\.| from \\S+", "") : "answered";
            String next = event.verdict() == Verdict.RETRY
                    ? ", retry in " + event.nextWait().toMillis() + " ms"
                    : "";
            System.out.println("  attempt " + attempt.number() + ": " + what + next);
        }
    }

    @Override
    public void onEnd(EndEvent event) {
        if (event.policy().equals(shown) && !event.outcome().isSuccess()) {
            System.out.println("  gave up: " + event.outcome().label());
        }
    }
}
