package dev.transientretry.spring.jdbc;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.Effect;
import dev.transientretry.spring.reactor.RetriedPublishers;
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

/** Does for one statement of a {@link DatabaseClient} what the {@link JdbcWriteWatcher} does for JDBC. */
record R2dbcWriteWatcher(ConnectionFactory database, Supplier<?> sql) implements StatementFilterFunction {

    static DatabaseClient fit(DatabaseClient client) {
        // Spring's own class cannot be named, so nobody injects a client by it.
        if (!client.getClass().getName().equals("org.springframework.r2dbc.core.DefaultDatabaseClient")) {
            return client;
        }
        return Proxies.of(DatabaseClient.class, client, call -> {
            Object result = call.proceed();
            if (!(result instanceof DatabaseClient.GenericExecuteSpec statement)) {
                return result;
            }
            Object sql = call.getArguments()[0];
            return statement.filter(new R2dbcWriteWatcher(
                    client.getConnectionFactory(), sql instanceof Supplier<?> later ? later : () -> sql));
        });
    }

    @Override
    public Publisher<? extends Result> filter(Statement statement, ExecuteFunction next) {
        return Flux.<Result>deferContextual(context -> {
            AttemptScope frame = RetriedPublishers.frame(context);
            if (frame == null
                    || SqlText.isRead(String.valueOf(sql.get()))
                    || leftToTransaction(frame, context.getOrDefault(TransactionContext.class, null))) {
                return Flux.from(next.execute(statement));
            }
            Effect write = frame.beginEffect(CommitWatcher.WRITE, null);
            return retractIfRefused(write, next.execute(statement))
                    .map(result -> Proxies.of(Result.class, result, call -> {
                        // Drivers report a failure only when the result is read.
                        Object answer = call.proceed();
                        return answer instanceof Publisher<?> rows ? retractIfRefused(write, rows) : answer;
                    }));
        });
    }

    /** Whether the write is part of a transaction. If that is a caller's, it is evidence until the rollback. */
    private boolean leftToTransaction(AttemptScope frame, @Nullable TransactionContext transaction) {
        if (transaction == null || !transaction.isActualTransactionActive()) {
            return false;
        }
        TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
        if (!manager.isSynchronizationActive()
                || !(manager.getResource(database) instanceof ConnectionHolder holder)
                || holder.getConnection().isAutoCommit()) {
            return false;
        }
        if (!R2dbcCommitWatcher.beganIn(frame, holder.getConnection())) {
            // The statements of one transaction may be subscribed to from several threads.
            synchronized (transaction) {
                if (manager.getSynchronizations().stream()
                        .noneMatch(other -> other instanceof Held held && held.frame.equals(frame))) {
                    manager.registerSynchronization(new Held(frame, frame.beginEffect(CommitWatcher.WRITE, null)));
                }
            }
        }
        return true;
    }

    private static <T> Flux<T> retractIfRefused(Effect write, Publisher<T> answer) {
        return Flux.from(answer).doOnError(CommitWatcher::wasRefused, refusal -> write.retract());
    }

    private record Held(AttemptScope frame, Effect write) implements TransactionSynchronization {

        @Override
        public Mono<Void> afterCompletion(int status) {
            return status == STATUS_COMMITTED ? Mono.empty() : Mono.fromRunnable(write::retract);
        }
    }
}
