package dev.transientretry.spring.jdbc;

import dev.transientretry.internal.fault.CallerTransaction;
import java.util.ServiceLoader;

/** Finds the Spring transaction that a thread has open. It loads, and finds none, when spring-tx is absent. */
public final class ThreadTransactions implements CallerTransaction.Finder {

    private final boolean possible = DatabaseReaders.hasSpringTransactions();

    /** Made by {@link ServiceLoader}. */
    public ThreadTransactions() {}

    @Override
    public CallerTransaction onThisThread() {
        return possible ? ThreadTransaction.state() : CallerTransaction.NONE;
    }
}
