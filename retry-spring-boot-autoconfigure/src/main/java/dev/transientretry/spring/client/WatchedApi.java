package dev.transientretry.spring.client;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Fault;
import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Watches a client whose API is a tree of interfaces, such as a factory, its connections and their commands. A subclass says what
 * each method does; the objects that they return are proxied in turn.
 */
public abstract class WatchedApi {

    /** What a method does. */
    public enum Role {
        /** Nothing that a retry must not repeat. */
        READS,
        WRITES,
        /** It removes something from the server, unless it returns null. */
        TAKES,
        COMMITS,
        ROLLS_BACK
    }

    /** The client's own method. */
    @FunctionalInterface
    public interface Work {
        @Nullable
        Object run() throws Throwable;
    }

    private static final Set<String> PUBLISHERS =
            Set.of("org.reactivestreams.Publisher", "reactor.core.publisher.Mono", "reactor.core.publisher.Flux");
    private static final @Nullable Object[] NO_ARGUMENTS = {};

    private final String description;

    /** An API whose writes are logged in these words. */
    protected WatchedApi(String description) {
        this.description = description;
    }

    protected abstract Role roleOf(Method method, @Nullable Object[] arguments);

    /** Whether what the method returns is part of the API. */
    protected boolean leadsOn(Method method) {
        return false;
    }

    /** Whether the failure proves that no part of the write happened. */
    protected boolean isRefusal(Method method, @Nullable Object[] arguments, Throwable failure) {
        return Fault.of(failure).kind() == Fault.Kind.NOT_EXECUTED;
    }

    /** Whether the object's writes, and those of all that it returns, wait for its commit. */
    protected boolean isTransacted(Object made) throws Exception {
        return false;
    }

    /** A write has begun in an attempt. */
    protected void began(Effect write, @Nullable Object[] arguments) {}

    /** An operation has failed in an attempt. */
    protected void failed(@Nullable Object[] arguments, Throwable failure) {}

    /** What takes the place of a bean. */
    public final <T> T standIn(T bean) {
        Node root = new Node(bean, null, false);
        return StandIn.isLeftAlone(bean)
                ? bean
                : StandIn.of(bean, call -> root.run(call.getMethod(), call.getArguments(), call::proceed));
    }

    /** One operation, from its start. */
    final class Operation {

        private final Effect effect;
        private final Method method;
        private final @Nullable Object[] arguments;

        Operation(Effect effect, Method method, @Nullable Object[] arguments) {
            this.effect = effect;
            this.method = method;
            this.arguments = arguments;
        }

        Effect effect() {
            return effect;
        }

        void failed(Throwable failure) {
            if (isRefusal(method, arguments, failure)) {
                effect.refused();
            }
            effect.explains(failure);
            WatchedApi.this.failed(arguments, failure);
        }
    }

    /** One object of the API. */
    private final class Node implements InvocationHandler {

        private final Object target;
        private final Effect.@Nullable Transaction transaction;

        /** Whether it stands for a write that runs only when it is used, as a publisher does. */
        private final boolean deferredWrite;

        Node(Object target, Effect.@Nullable Transaction transaction, boolean deferredWrite) {
            this.target = target;
            this.transaction = transaction;
            this.deferredWrite = deferredWrite;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given)
                throws Throwable {
            @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
            return ReflectionUtils.isEqualsMethod(method)
                    ? arguments[0] == proxy
                    : run(method, arguments, () -> AopUtils.invokeJoinpointUsingReflection(target, method, arguments));
        }

        @SuppressWarnings("ReferenceEquality") // A fluent method returns the object itself.
        @Nullable
        Object run(Method method, @Nullable Object[] arguments, Work work) throws Throwable {
            if (method.getDeclaringClass() == Object.class) {
                return work.run();
            }
            Role role = deferredWrite ? Role.WRITES : roleOf(method, arguments);
            boolean leadsOn = leadsOn(method);
            if (PUBLISHERS.contains(method.getDeclaringClass().getName())) {
                WatchedPublishers.subscribe(
                        target, requireNonNull(arguments[0]), attempt -> begin(attempt, role, method, arguments));
                return null;
            } else if (PUBLISHERS.contains(method.getReturnType().getName())) {
                return WatchedPublishers.of(
                        requireNonNull(work.run()), attempt -> begin(attempt, role, method, arguments));
            }
            Object result = transaction != null && (role == Role.COMMITS || role == Role.ROLLS_BACK)
                    ? end(transaction, role, work)
                    : perform(leadsOn && !deferredWrite ? Role.READS : role, method, arguments, work);
            return leadsOn && result != null
                    ? Proxies.of(
                            method.getReturnType(),
                            result,
                            new Node(
                                    result,
                                    result != target && isTransacted(result) ? new Effect.Transaction() : transaction,
                                    role == Role.WRITES))
                    : result;
        }

        private @Nullable Object perform(Role role, Method method, @Nullable Object[] arguments, Work work)
                throws Throwable {
            RetryContext attempt = AttemptBinding.current();
            if (attempt == null) {
                return work.run();
            }
            Operation operation = begin(attempt, role, method, arguments);
            try {
                Object result = work.run();
                if (role == Role.TAKES && result == null) {
                    operation.effect.refused();
                } else if (transaction != null && role != Role.READS) {
                    transaction.add(operation.effect);
                }
                return result;
            } catch (Throwable failure) {
                operation.failed(failure);
                if (transaction != null && role != Role.READS) {
                    transaction.add(operation.effect);
                }
                throw failure;
            }
        }

        private Operation begin(RetryContext attempt, Role role, Method method, @Nullable Object[] arguments) {
            boolean writes = role == Role.WRITES || role == Role.TAKES;
            Effect effect = writes ? Effect.begin(attempt, description, null) : Effect.harmless(attempt);
            if (writes) {
                began(effect, arguments);
            }
            return new Operation(effect, method, arguments);
        }
    }

    /** Ends a transaction. A rollback that fails leaves it to the server, which never commits by itself. */
    public static @Nullable Object end(Effect.Transaction transaction, Role role, Work work) throws Throwable {
        Effect.Transaction commit = role == Role.COMMITS ? transaction.committing() : null;
        transaction.rolledBack();
        try {
            Object result = work.run();
            if (commit != null) {
                commit.committed();
            }
            return result;
        } catch (Throwable failure) {
            Effect.harmless(AttemptBinding.current()).explains(failure);
            throw failure;
        }
    }
}
