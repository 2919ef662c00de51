package dev.transientretry.spring.client.database;

import dev.transientretry.Idempotent;
import dev.transientretry.VoidTask;
import dev.transientretry.spring.TransientRetry;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Runs a test's code under each pairing of retry and transaction. */
class Work {

    @TransientRetry
    public void retried(Runnable body) {
        body.run();
    }

    @TransientRetry
    @Transactional
    public void retriedTransaction(VoidTask<Exception> body) throws Exception {
        body.run();
    }

    @TransientRetry
    @Transactional(readOnly = true)
    public void retriedReadOnly(Runnable body) {
        body.run();
    }

    @TransientRetry
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void retriedNewTransaction(Runnable body) {
        body.run();
    }

    @TransientRetry(idempotent = Idempotent.TRUE)
    @Transactional
    public void idempotentTransaction(Runnable body) {
        body.run();
    }

    @TransientRetry
    public CompletableFuture<Void> retriedFuture(Supplier<CompletableFuture<Void>> body) {
        return body.get();
    }

    @Transactional
    public void transaction(Runnable body) {
        body.run();
    }
}
