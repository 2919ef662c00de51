package dev.transientretry.internal.fault;

import dev.transientretry.Fault;
import dev.transientretry.Fault.Kind;
import dev.transientretry.Fault.Origin;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.HttpExchange;
import java.util.List;

/** What is transient with no set-up, read from the whole cause chain. */
public final class BuiltInFaults {

    private static final Fault UNRECOGNISED = Fault.of(Kind.PERMANENT, Origin.UNRECOGNISED);
    private static final Fault CANCELLED = Fault.of(Kind.PERMANENT, Origin.CANCELLATION);
    private static final StatusFaults DEFAULT_STATUSES =
            new StatusFaults(RetryPolicy.builder().build());

    private BuiltInFaults() {}

    /** Judges a failure as a policy with no rules of its own would. */
    public static Fault of(Throwable failure) {
        return read(failure, DEFAULT_STATUSES).fault();
    }

    /**
     * An interrupt, a cancellation or an Error wins over all. Then a permanent link wins wherever it stands, since
     * wrappers hide bad certificates and passwords. Among transient links the outermost wins, since the innermost
     * misleads: a refusal may end in "channel closed". A link that says only "some I/O failed" counts when no other link
     * knows better.
     */
    static Classification read(Throwable failure, StatusFaults statuses) {
        List<Throwable> chain = Causes.of(failure);
        Fault stop = null;
        Fault found = null;
        Fault otherwise = UNRECOGNISED;
        HttpExchange request = null;
        for (int i = 0; i < chain.size(); i++) {
            Throwable link = chain.get(i);
            KnownType type = KnownType.of(link.getClass());
            HttpExchange exchange = type.exchange(link);
            // The outermost exchange counts, unless only one beneath it knows the method.
            if (exchange != null && (request == null || (request.method() == null && exchange.method() != null))) {
                request = exchange;
            }
            if (found == null || found.isTransient()) {
                Fault fault = statuses.of(exchange);
                fault = fault != null ? type.overruled(link, fault) : type.fault(link);
                found = fault != null && (found == null || !fault.isTransient()) ? fault : found;
            }
            TypeRule rule = type.rule();
            if (rule == TypeRule.IO) {
                otherwise = TypeRule.LOST;
            } else if (stop == null
                    && (rule == TypeRule.CANCELLATION || rule == TypeRule.ERROR || rule == TypeRule.STOP)) {
                stop = rule == TypeRule.CANCELLATION ? CANCELLED : Classifier.ABORTED;
            }
        }
        Fault fault = found != null ? found : otherwise;
        return new Classification(stop == null ? fault : stop.withEffect(fault.effect()), request, chain);
    }
}
