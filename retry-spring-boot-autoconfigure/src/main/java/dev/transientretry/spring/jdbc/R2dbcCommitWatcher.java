package dev.transientretry.spring.jdbc;

import static java.util.Objects.requireNonNull;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.Effect;
import dev.transientretry.spring.reactor.RetriedPublishers;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Wrapped;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.core.InfrastructureProxy;
import org.springframework.r2dbc.connection.DelegatingConnectionFactory;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.transaction.reactive.TransactionContextManager;
import reactor.core.publisher.Mono;

/**
 * Stands between a reactive transaction manager and its connection factory, and records commits as evidence. A listener
 * could not: it is given no Reactor context, and so cannot find the attempt.
 *
 * <p>As an {@link InfrastructureProxy} it has the manager bind connections under the real factory, where clients look.
 */
final class R2dbcCommitWatcher extends DelegatingConnectionFactory implements InfrastructureProxy {

    private R2dbcCommitWatcher(ConnectionFactory target) {
        super(target);
    }

    static R2dbcTransactionManager fit(R2dbcTransactionManager manager) {
        manager.setConnectionFactory(new R2dbcCommitWatcher(requireNonNull(manager.getConnectionFactory())));
        return manager;
    }

    /** Whether the connection's transaction began in this very attempt. */
    static boolean beganIn(AttemptScope frame, Connection connection) {
        return connection instanceof Advised proxy
                && Stream.of(proxy.getAdvisors())
                        .anyMatch(advisor ->
                                advisor.getAdvice() instanceof Endings endings && endings.frame.equals(frame));
    }

    @Override
    public Object getWrappedObject() {
        return getTargetConnectionFactory();
    }

    @Override
    public Mono<? extends Connection> create() {
        return Mono.deferContextual(context -> {
            AttemptScope frame = RetriedPublishers.frame(context);
            return super.create()
                    .map(connection -> frame == null
                            ? connection
                            : Proxies.of(Connection.class, connection, new Endings(connection, frame), Wrapped.class));
        });
    }

    private record Endings(Connection connection, AttemptScope frame) implements MethodInterceptor {

        @Override
        public @Nullable Object invoke(MethodInvocation call) throws Throwable {
            return switch (call.getMethod().getName()) {
                case "commitTransaction" -> commit().doOnError(frame::watched);
                case "rollbackTransaction" ->
                    Mono.from(connection.rollbackTransaction()).doOnError(frame::watched);
                default -> call.proceed();
            };
        }

        private Mono<Void> commit() {
            return TransactionContextManager.currentContext().flatMap(transaction -> {
                if (transaction.isCurrentTransactionReadOnly()) {
                    return Mono.from(connection.commitTransaction());
                }
                Effect commit = frame.beginEffect(CommitWatcher.COMMIT, null);
                return Mono.from(connection.commitTransaction())
                        .doOnError(CommitWatcher::wasRefused, refusal -> commit.retract());
            });
        }
    }
}
