package dev.transientretry.spring.client.transaction;

import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.ThreadTransaction;

/** Found through {@link java.util.ServiceLoader}. */
public final class TransactionLibrary extends Library {

    public TransactionLibrary() {
        super("transactions", "org.springframework.transaction.TransactionException");
    }

    @Override
    public FaultReader faultReader() {
        return new SpringDataReader();
    }

    @Override
    public Watcher watcher() {
        return CommitWatcher::watch;
    }

    @Override
    public CallerTransaction.Finder transactionFinder() {
        return subscriber -> subscriber == null ? ThreadTransaction.state() : ReactiveTransaction.state(subscriber);
    }
}
