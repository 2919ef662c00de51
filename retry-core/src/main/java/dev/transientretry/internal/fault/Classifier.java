package dev.transientretry.internal.fault;

import dev.transientretry.Fault;
import dev.transientretry.Fault.Kind;
import dev.transientretry.Fault.Origin;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Classifies failures and results under one policy. Thread-safe. */
public final class Classifier {

    /** An attempt that user code ended on purpose. */
    public static final Fault ABORTED = Fault.of(Kind.PERMANENT, Origin.ABORT);

    /** An attempt that an open breaker kept from being made. */
    public static final Fault OPEN = Fault.of(Kind.NOT_EXECUTED, Origin.BREAKER);

    private static final Fault REJECTED = Fault.of(Kind.MAYBE_EXECUTED, Origin.RESULT);

    private final RetryPolicy policy;
    private final StatusFaults statuses;
    private final boolean hasOwnRules;

    /** A classifier with the policy's own rules on top of the built-in ones. */
    public Classifier(RetryPolicy policy) {
        this.policy = policy;
        this.statuses = new StatusFaults(policy);
        this.hasOwnRules = !Stream.of(
                        policy.abortOn(),
                        policy.classifiers(),
                        policy.retryOn(),
                        policy.retryOnlyOn(),
                        policy.retryOnMessage())
                .allMatch(List::isEmpty);
    }

    /** Classifies a failure. It throws only what a user's classifier throws. */
    public Classification classify(Throwable failure) {
        Classification builtIn = BuiltInFaults.read(failure, statuses);
        Origin origin = builtIn.fault().origin();
        return !hasOwnRules || origin == Origin.CANCELLATION || origin == Origin.ABORT
                ? builtIn
                : new Classification(
                        unlessLeftOut(overrule(builtIn.chain(), builtIn.fault()), builtIn.chain()),
                        builtIn.exchange(),
                        builtIn.chain());
    }

    /** Classifies a result; null if it is a success. It throws only what the policy's condition throws. */
    public @Nullable Classification classifyResult(@Nullable Object result) {
        HttpExchange exchange = Results.exchangeOf(result);
        Throwable held = Results.failureIn(result);
        Classification ofHeld = held == null ? null : classify(held);
        Fault fault = ofHeld != null ? ofHeld.fault() : statuses.of(exchange);
        fault = fault == null || ofHeld != null ? fault : unlessLeftOut(fault, List.of());
        Predicate<@Nullable Object> rejects = policy.retryOnResult();
        if ((fault == null || !fault.isTransient()) && rejects != null && rejects.test(result)) {
            fault = REJECTED;
        }
        return fault == null
                ? null
                : ofHeld != null
                        ? new Classification(fault, ofHeld.exchange(), ofHeld.chain())
                        : new Classification(fault, exchange, List.of());
    }

    /** Whether the policy names the failure as one to retry, by its type or its message. */
    public boolean names(List<Throwable> chain) {
        return policy.retryOnlyOn().isEmpty()
                ? Causes.anyIs(chain, policy.retryOn()) || mentions(chain)
                : Causes.anyIs(chain, policy.retryOnlyOn());
    }

    /** Whether this HTTP status proves that a request did not run. */
    public boolean isRefusal(int status) {
        return statuses.isRefusal(status);
    }

    /** The order of the policy's rules: the first that matches wins. */
    private Fault overrule(List<Throwable> chain, Fault builtIn) {
        if (Causes.anyIs(chain, policy.abortOn())) {
            return new Fault(Kind.PERMANENT, Origin.ABORT, builtIn.status(), null, builtIn.effect());
        }
        for (int c = 0; c < policy.classifiers().size(); c++) {
            for (Throwable link : chain) {
                Fault fault = policy.classifiers().get(c).classify(link);
                if (fault != null) {
                    return withFactsOf(builtIn, fault);
                }
            }
        }
        boolean listed = !builtIn.isTransient() && names(chain);
        return listed ? withFactsOf(builtIn, Fault.maybeExecuted()) : builtIn;
    }

    /** A policy that lists the only failures to retry has the last word on all others. */
    private Fault unlessLeftOut(Fault fault, List<Throwable> chain) {
        boolean kept = policy.retryOnlyOn().isEmpty() || names(chain);
        // The hint for a failure that nothing knows would name a remedy that does not apply.
        return kept
                ? fault
                : new Fault(
                        Kind.PERMANENT,
                        fault.origin() == Origin.UNRECOGNISED ? Origin.OTHER : fault.origin(),
                        fault.status(),
                        null,
                        fault.effect());
    }

    /** A user's rule decides the kind. It does not make us forget the status, the wait or a database behind it. */
    private static Fault withFactsOf(Fault builtIn, Fault ruled) {
        boolean keepOrigin = ruled.origin() == Origin.OTHER && builtIn.origin() != Origin.UNRECOGNISED;
        boolean keepEffect = ruled.effect() == null && ruled.kind() != Kind.NOT_EXECUTED;
        return new Fault(
                ruled.kind(),
                keepOrigin ? builtIn.origin() : ruled.origin(),
                ruled.status() != 0 ? ruled.status() : builtIn.status(),
                ruled.retryAfter() != null ? ruled.retryAfter() : builtIn.retryAfter(),
                keepEffect ? builtIn.effect() : ruled.effect());
    }

    private boolean mentions(List<Throwable> chain) {
        return policy.retryOnMessage().stream()
                .anyMatch(part -> chain.stream()
                        .anyMatch(link -> Causes.lowerCaseMessage(link).contains(part)));
    }
}
