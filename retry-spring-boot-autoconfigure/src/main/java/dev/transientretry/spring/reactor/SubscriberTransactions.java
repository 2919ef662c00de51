package dev.transientretry.spring.reactor;

import dev.transientretry.internal.fault.CallerTransaction;
import java.util.ServiceLoader;
import reactor.util.context.ContextView;

/** Finds the transaction that a subscriber has open. An integration provides it through {@link ServiceLoader}. */
public interface SubscriberTransactions {

    /** The state of the reactive transaction in this context. */
    CallerTransaction in(ContextView context);
}
