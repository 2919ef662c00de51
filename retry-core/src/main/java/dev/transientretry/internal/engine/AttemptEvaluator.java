package dev.transientretry.internal.engine;

import dev.transientretry.Attempt;
import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.Fault.Origin;
import dev.transientretry.Idempotent;
import dev.transientretry.Outcome;
import dev.transientretry.RetryListener.AttemptEvent;
import dev.transientretry.Verdict;
import dev.transientretry.internal.fault.Causes;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.fault.Classifier;
import dev.transientretry.internal.fault.Results;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What happens when an attempt is over: it is classified, the decision is taken, and the listeners are told. */
final class AttemptEvaluator {

    private static final Decision SUCCEEDED = Decision.end(Outcome.SUCCESS);

    private AttemptEvaluator() {}

    /** It never throws. */
    static Decision settle(Call call) {
        call.frame().end();
        if (call.isPlainSuccess()) {
            call.outcome = Outcome.SUCCESS;
            return SUCCEEDED;
        }
        long now = call.plan.now();
        Duration elapsed = Duration.ofNanos(call.time.sinceStart(now));
        boolean blind = false;
        boolean overtaken = false;
        Decision decision;
        try {
            Classification finding = classify(call);
            call.finding = finding;
            overtaken = finding != null && Evidence.mayGoOn(call, finding);
            if (overtaken) {
                // Before the decision reads the evidence, so that no effect can slip in between.
                call.frame().traces().setOvertaken(true);
            }
            blind = finding != null && Evidence.collect(call.frame(), finding, call.result);
            call.last = new Attempt(
                    call.attempts(), elapsed, call.result, call.failure, finding == null ? null : finding.fault());
            decision = Decision.after(call, call.last);
        } catch (Throwable broken) {
            decision = abort(call, broken, elapsed);
        }
        if (overtaken && decision.outcome() != null) {
            call.frame().traces().setOvertaken(false);
        }
        Fault fault = call.lastAttempt().fault();
        if (call.effectOnEnclosing != null && Evidence.notExecuted(fault)) {
            call.effectOnEnclosing.retract();
        }
        call.finding = null;
        call.outcome = decision.outcome();
        call.forced = fault == null || !fault.isTransient();
        if (call.plan.audience.listens(call.outcome == Outcome.SUCCESS)) {
            announce(call, decision, now, blind);
        }
        return decision;
    }

    private static @Nullable Classification classify(Call call) {
        Classifier classifier = call.plan.classifier;
        Throwable thrown = call.failure;
        if (thrown == null) {
            return classifier.classifyResult(call.result);
        }
        Classification found = classifier.classify(thrown);
        if (!call.cut || !isEchoOfCut(found.fault())) {
            return found;
        }
        boolean unused = Evidence.collect(call.frame(), found, null);
        AttemptTimeoutException timeout = call.timeout();
        timeout.addSuppressed(thrown);
        call.record(null, timeout);
        return classifier.classify(timeout);
    }

    /** What a cut attempt throws is mostly caused by the interrupt, so the timeout takes its place. */
    private static boolean isEchoOfCut(Fault fault) {
        return fault.isTransient() || fault.origin() == Origin.CANCELLATION || fault.origin() == Origin.UNRECOGNISED;
    }

    /** A classifier, condition, arbiter or backoff threw. Hiding that would hide a wrong decision. */
    private static Decision abort(Call call, Throwable broken, Duration elapsed) {
        Results.discard(call.result);
        if (call.failure != null && !Causes.contains(Causes.of(broken), call.failure)) {
            broken.addSuppressed(call.failure);
        }
        call.record(null, broken);
        call.last = new Attempt(call.attempts(), elapsed, null, broken, Classifier.ABORTED);
        return Decision.end(Outcome.ABORTED);
    }

    private static void announce(Call call, Decision decision, long now, boolean blind) {
        Outcome outcome = decision.outcome();
        Verdict verdict = outcome == null ? Verdict.RETRY : outcome.isSuccess() ? Verdict.DONE : Verdict.ABORT;
        AttemptEvent event = new AttemptEvent(
                call.policy().name(),
                call.plan.site.method(),
                call.lastAttempt(),
                Duration.ofNanos(call.time.sinceStep(now)),
                verdict,
                Duration.ofNanos(decision.waitNanos()));
        boolean blindRetry = blind && outcome == null && call.idempotent() == Idempotent.AUTO;
        call.plan.audience.attempt(event, outcome == Outcome.SUCCESS, blindRetry);
    }
}
