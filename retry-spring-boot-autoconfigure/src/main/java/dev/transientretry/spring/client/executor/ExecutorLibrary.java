package dev.transientretry.spring.client.executor;

import dev.transientretry.spi.HandOff;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.StandIn;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Found through {@link java.util.ServiceLoader}. */
public final class ExecutorLibrary extends Library {

    public ExecutorLibrary() {
        super("executors", "org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor");
    }

    /** A task decorator would displace the application's own, and would not hear of work that the executor refuses. */
    @Override
    public Watcher watcher() {
        return bean -> bean instanceof ThreadPoolTaskExecutor || bean instanceof SimpleAsyncTaskExecutor
                ? StandIn.of(bean, ExecutorLibrary::handOver)
                : null;
    }

    private static @Nullable Object handOver(MethodInvocation call) throws Throwable {
        String method = call.getMethod().getName();
        @Nullable Object[] arguments = call.getArguments();
        HandOff handOff = arguments.length > 0 && (method.equals("execute") || method.startsWith("submit"))
                ? HandOff.begin()
                : null;
        if (handOff == null) {
            return call.proceed();
        }
        if (call.getMethod().getParameterTypes()[0] == Callable.class && arguments[0] instanceof Callable<?> work) {
            arguments[0] = handOff.wrap(work);
        } else if (call.getMethod().getParameterTypes()[0] == Runnable.class && arguments[0] instanceof Runnable work) {
            arguments[0] = handOff.wrap(work);
        }
        try {
            return call.proceed();
        } catch (RejectedExecutionException refused) {
            handOff.end();
            throw refused;
        }
    }
}
