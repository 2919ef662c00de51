package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Fault;
import dev.transientretry.Fault.Origin;
import dev.transientretry.Idempotent;
import dev.transientretry.internal.fault.ApplicationCode;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.EffectLog;
import dev.transientretry.internal.scope.FailureNotes;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Records what an attempt's own failure or response tells of an operation that no watcher saw. */
final class UnwatchedOperations {

    private static final List<String> HEADERS_OF_A_SERVER =
            List.of("Date", "Content-Length", "Transfer-Encoding", "Connection", "Server");

    private UnwatchedOperations() {}

    /** An operation that may have been executed is evidence, unless it is known to be safe to repeat. */
    static void record(Call call, Classification found, Object source, AttemptResult result) {
        AttemptScope scope = call.scope();
        Fault fault = found.fault();
        HttpExchange exchange = found.exchange();
        EffectLog log = scope.logIfAny();
        if ((fault.kind() == Fault.Kind.NOT_EXECUTED && (exchange == null || !exchange.redirected()))
                || (log != null && log.failures().anyExplained(seen -> is(seen, found, source)))) {
            return;
        }
        if (fault.effect() != null) {
            Effect.discover(scope, fault.effect());
        } else if (exchange != null && exchange.method() != null) {
            HttpEffect.discover(scope, exchange);
        } else if (call.idempotent() != Idempotent.TRUE
                && !result.injected()
                && isUnknown(call, found, source, result)) {
            String called = ApplicationCode.of(call.owner()).calledIn(found.chain());
            Effect.discover(
                    scope,
                    "an operation that may have been executed, through a client that is not watched"
                            + (called == null ? "" : " (" + called + ")"));
        }
        Effect.harmless(scope.parent()).explains(source);
    }

    /** Whether a watcher saw the operation: it explained this very failure or response, or an answer of the same status. */
    static boolean wasWatched(@Nullable EffectLog log, Classification found, Object source) {
        return log != null
                && log.failures()
                        .anyExplained(seen -> is(seen, found, source)
                                || (seen instanceof HttpExchange answer
                                        && answer.status() == found.fault().status()));
    }

    /** Whether the failure or response came out of {@code Steps.repeatable}. */
    static boolean isRepeatable(@Nullable EffectLog log, Classification found, Object source) {
        return log != null
                && log.failures()
                        .anyExplained(seen -> seen instanceof FailureNotes.Repeatable && is(seen, found, source));
    }

    @SuppressWarnings("ReferenceEquality") // An equal response may be that of another request.
    private static boolean is(Object seen, Classification found, Object source) {
        Object explained = seen instanceof FailureNotes.Repeatable declared ? declared.failureOrResponse() : seen;
        return explained instanceof FailureNotes.Matching matching
                ? found.chain().stream().anyMatch(matching.link())
                : explained == source || Causes.contains(found.chain(), explained);
    }

    private static boolean isUnknown(Call call, Classification found, Object source, AttemptResult result) {
        List<Throwable> chain = found.chain();
        EffectLog log = call.scope().logIfAny();
        boolean interrupted = result.interruptedByTimeout() && found.fault().origin() == Origin.CANCELLATION;
        if ((found.fault().kind() != Fault.Kind.MAYBE_EXECUTED && !interrupted)
                || found.fault().origin() == Origin.RESULT
                || wasWatched(log, found, source)
                || call.plan.classifier.names(chain)
                || found.tellsOfHarmlessOperation()) {
            return false;
        }
        ApplicationCode application = ApplicationCode.of(call.owner());
        if (chain.isEmpty()) {
            // A response has no stack to tell who made it, but one from a server has headers.
            HttpExchange response = requireNonNull(found.exchange());
            return HEADERS_OF_A_SERVER.stream()
                            .anyMatch(name -> response.header().apply(name) != null)
                    && call.operation().reach().readClients().stream()
                            .noneMatch(client -> client.startsWith("org.springframework.")
                                    == source.getClass().getName().startsWith("org.springframework."));
        }
        Throwable root = chain.get(chain.size() - 1);
        if (root instanceof AttemptTimeoutException
                || application.made(root)
                || (interrupted && application.onlyWaitedIn(root))) {
            return false;
        }
        Set<String> readClients = call.operation().reach().readClients();
        // A timer knows nothing of what it was waiting for.
        boolean timer = interrupted || Classification.isFromTimer(root);
        return !(timer && log != null && log.failures().awaitsAnAnswer())
                && !(Classification.isFromTimer(root) && !readClients.isEmpty())
                && !application.cameFrom(chain, readClients);
    }
}
