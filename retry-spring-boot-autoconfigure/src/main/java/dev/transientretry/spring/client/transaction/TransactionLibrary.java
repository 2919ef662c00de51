package dev.transientretry.spring.client.transaction;

import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.ThreadTransaction;
import org.jspecify.annotations.Nullable;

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
        return new CallerTransaction.Finder() {
            @Override
            public CallerTransaction find(@Nullable Object subscriberContext) {
                return subscriberContext == null
                        ? ThreadTransaction.state()
                        : ReactiveTransaction.state(subscriberContext);
            }

            @Override
            public void whenUnseenWritesAreUndone(Runnable news) {
                ThreadTransaction transaction = ThreadTransaction.current();
                if (transaction != null) {
                    transaction.whenUnseenWritesAreUndone(news);
                }
            }
        };
    }
}
