package dev.transientretry.spring.client.transaction;

import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.spring.client.ThreadTransaction;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.util.context.ContextView;

/** Finds the Spring transaction that a subscriber has open. */
final class ReactiveTransaction {

    private ReactiveTransaction() {}

    static CallerTransaction state(Object subscriberContext) {
        TransactionContext transaction = ((ContextView) subscriberContext).getOrDefault(TransactionContext.class, null);
        // A caller that blocks on the publisher lends it the transaction of its thread.
        return transaction == null || !transaction.isActualTransactionActive()
                ? ThreadTransaction.state()
                : ThreadTransaction.stateOf(transaction.getResources());
    }
}
