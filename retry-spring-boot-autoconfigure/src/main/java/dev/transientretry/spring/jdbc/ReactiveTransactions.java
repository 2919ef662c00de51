package dev.transientretry.spring.jdbc;

import dev.transientretry.internal.fault.CallerTransaction;
import dev.transientretry.spring.reactor.SubscriberTransactions;
import java.util.ServiceLoader;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.util.context.ContextView;

/** Finds the Spring transaction that a subscriber has open. It loads, and finds none, when spring-tx is absent. */
public final class ReactiveTransactions implements SubscriberTransactions {

    private final boolean possible = DatabaseReaders.hasSpringTransactions();

    /** Made by {@link ServiceLoader}. */
    public ReactiveTransactions() {}

    @Override
    public CallerTransaction in(ContextView context) {
        TransactionContext transaction = possible ? context.getOrDefault(TransactionContext.class, null) : null;
        if (transaction == null || !transaction.isActualTransactionActive()) {
            // A caller that blocks on the publisher lends it the transaction of its thread.
            return CallerTransaction.onThisThread();
        }
        return ThreadTransaction.anyIsRollbackOnly(transaction.getResources())
                ? CallerTransaction.ROLLBACK_ONLY
                : CallerTransaction.ACTIVE;
    }
}
