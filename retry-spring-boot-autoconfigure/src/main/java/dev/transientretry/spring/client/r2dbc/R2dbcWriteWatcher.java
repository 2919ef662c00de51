package dev.transientretry.spring.client.r2dbc;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.InAttempt;
import dev.transientretry.spring.client.SqlText;
import dev.transientretry.spring.client.StandIn;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.r2dbc.connection.ConnectionHolder;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.r2dbc.core.ExecuteFunction;
import org.springframework.r2dbc.core.StatementFilterFunction;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reports one statement of a {@link DatabaseClient}. */
record R2dbcWriteWatcher(ConnectionFactory database, Supplier<?> sql) implements StatementFilterFunction {

    @Override
    public Publisher<? extends Result> filter(Statement statement, ExecuteFunction next) {
        return Flux.<Result>deferContextual(context -> {
            RetryContext attempt = InAttempt.of(context);
            if (attempt == null) {
                return Flux.from(next.execute(statement));
            }
            SqlText kind = SqlText.of(String.valueOf(sql.get()));
            Effect effect = kind == SqlText.READ
                            || (kind != SqlText.COMMIT
                                    && leftToTransaction(attempt, context.getOrDefault(TransactionContext.class, null)))
                    ? Effect.harmless(attempt)
                    : Effect.begin(attempt, DatabaseEffects.WRITE, null);
            return R2dbcWatcher.follow(effect, kind.isAtomic(), next.execute(statement))
                    .map(result -> StandIn.of(result, call -> {
                        // Drivers report a failure only when the result is read.
                        Object answer = call.proceed();
                        return answer instanceof Publisher<?> rows
                                ? R2dbcWatcher.follow(effect, kind.isAtomic(), rows)
                                : answer;
                    }));
        });
    }

    /** Whether the write is part of a transaction. If that is a caller's, it is evidence until the rollback. */
    private boolean leftToTransaction(RetryContext attempt, @Nullable TransactionContext transaction) {
        if (transaction == null || !transaction.isActualTransactionActive()) {
            return false;
        }
        TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
        if (!manager.isSynchronizationActive()
                || !(manager.getResource(database) instanceof ConnectionHolder holder)
                || holder.getConnection().isAutoCommit()) {
            return false;
        }
        if (!R2dbcCommitWatcher.beganIn(attempt, holder.getConnection())) {
            // The statements of one transaction may be subscribed to from several threads.
            synchronized (transaction) {
                if (manager.getSynchronizations().stream()
                        .noneMatch(other -> other instanceof Held held && held.attempt.equals(attempt))) {
                    Effect.Transaction writes = new Effect.Transaction();
                    writes.add(Effect.begin(attempt, DatabaseEffects.WRITE, null));
                    manager.registerSynchronization(new Held(attempt, writes));
                }
            }
        }
        return true;
    }

    private record Held(RetryContext attempt, Effect.Transaction writes) implements TransactionSynchronization {

        @Override
        public Mono<Void> afterCompletion(int status) {
            return status == STATUS_COMMITTED ? Mono.empty() : Mono.fromRunnable(writes::rolledBack);
        }
    }
}
