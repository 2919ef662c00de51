package dev.transientretry.spring.client.r2dbc;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spi.Effect;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.DatabaseEffects;
import dev.transientretry.spring.client.InAttempt;
import dev.transientretry.spring.client.StandIn;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Watches Spring's R2DBC client and transaction manager. r2dbc-proxy could watch the connection factory, but having it on
 * the class path makes Boot observe every query.
 */
final class R2dbcWatcher implements Watcher {

    @Override
    public @Nullable Object watch(Object bean) {
        if (bean instanceof R2dbcTransactionManager manager) {
            manager.setConnectionFactory(new R2dbcCommitWatcher(requireNonNull(manager.getConnectionFactory())));
            return manager;
        }
        return !(bean instanceof DatabaseClient client)
                ? null
                : StandIn.of(client, call -> {
                    Object result = call.proceed();
                    if (!(result instanceof DatabaseClient.GenericExecuteSpec statement)) {
                        return result;
                    }
                    Object sql = call.getArguments()[0];
                    return carrying(
                            statement.filter(new R2dbcWriteWatcher(
                                    client.getConnectionFactory(),
                                    sql instanceof Supplier<?> later ? later : () -> sql)),
                            DatabaseClient.GenericExecuteSpec.class);
                });
    }

    /** A blocking caller has its attempt on its own thread, and a statement is sent from the driver's. */
    private static @Nullable Object carrying(@Nullable Object result, Class<?> type) {
        if (result instanceof Mono<?> one) {
            return InAttempt.carry(one);
        } else if (result instanceof Flux<?> many) {
            return InAttempt.carry(many);
        } else if (result == null
                || !type.isInterface()
                || !type.getSimpleName().endsWith("Spec")) {
            return result;
        }
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> carrying(
                        AopUtils.invokeJoinpointUsingReflection(result, method, arguments), method.getReturnType()));
    }

    /** Reports a failure of the operation's answer, which may be the database's refusal of it. */
    static <T> Flux<T> follow(Effect effect, boolean atomic, Publisher<T> answer) {
        effect.sent();
        return Flux.from(answer)
                .doFirst(() -> effect.awaited(true))
                .doOnTerminate(() -> effect.awaited(false))
                .doOnError(failure -> {
                    if (atomic && DatabaseEffects.isRefusal(failure)) {
                        effect.refused();
                    }
                    effect.failed(failure);
                });
    }
}
