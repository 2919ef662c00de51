package dev.transientretry.spring.client.r2dbc;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.InAttempt;
import dev.transientretry.spring.client.SqlText;
import dev.transientretry.spring.client.StandIn;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.core.InfrastructureProxy;
import org.springframework.r2dbc.connection.DelegatingConnectionFactory;
import org.springframework.transaction.reactive.TransactionContextManager;
import reactor.core.publisher.Mono;

/**
 * Stands between a reactive transaction manager and its connection factory, and records commits of writes. A listener
 * could not: it is given no Reactor context, and so cannot find the attempt.
 *
 * <p>As an {@link InfrastructureProxy} it has the manager bind connections under the real factory, where clients look.
 */
final class R2dbcCommitWatcher extends DelegatingConnectionFactory implements InfrastructureProxy {

    R2dbcCommitWatcher(ConnectionFactory target) {
        super(target);
    }

    /** Whether the connection's transaction began in this very attempt. */
    static boolean beganIn(RetryContext attempt, Connection connection) {
        return connection instanceof Advised proxy
                && Stream.of(proxy.getAdvisors())
                        .anyMatch(advisor ->
                                advisor.getAdvice() instanceof Endings endings && endings.attempt.equals(attempt));
    }

    @Override
    public Object getWrappedObject() {
        return getTargetConnectionFactory();
    }

    @Override
    public Mono<? extends Connection> create() {
        return Mono.deferContextual(context -> {
            RetryContext attempt = InAttempt.of(context);
            return InAttempt.carry(super.create())
                    .map(connection -> attempt == null
                            ? connection
                            : StandIn.of(connection, new Endings(connection, attempt, new AtomicBoolean())));
        });
    }

    private record Endings(Connection connection, RetryContext attempt, AtomicBoolean written)
            implements MethodInterceptor {

        @Override
        public @Nullable Object invoke(MethodInvocation call) throws Throwable {
            String method = call.getMethod().getName();
            if (method.equals("createBatch")
                    || method.equals("unwrap")
                    || (method.equals("createStatement")
                            && SqlText.of(String.valueOf(call.getArguments()[0])) != SqlText.READ)) {
                written.set(true);
            }
            return switch (method) {
                case "commitTransaction" -> commit();
                case "rollbackTransaction" ->
                    R2dbcWatcher.follow(Effect.harmless(attempt), false, connection.rollbackTransaction())
                            .then();
                default -> call.proceed();
            };
        }

        private Mono<Void> commit() {
            return TransactionContextManager.currentContext().flatMap(transaction -> {
                Effect commit = written.get() && !transaction.isCurrentTransactionReadOnly()
                        ? Effect.begin(attempt, DatabaseEffects.COMMIT, null)
                        : Effect.harmless(attempt);
                return R2dbcWatcher.follow(commit, true, connection.commitTransaction())
                        .then();
            });
        }
    }
}
