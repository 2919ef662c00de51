package dev.transientretry.spring.site;

import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.mistakes.RetryConfigurationException;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.SmartApplicationListener;

/** Ends waits when the context begins to close, and reloads policies when Spring Cloud has changed the environment. */
final class ContextEvents implements SmartApplicationListener {

    private static final String CHANGE = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

    private final ApplicationContext context;
    private final RetryRuntime runtime;
    private final Retriers retriers;

    ContextEvents(ApplicationContext context, RetryRuntime runtime, Retriers retriers) {
        this.context = context;
        this.runtime = runtime;
        this.retriers = retriers;
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return ContextClosedEvent.class.isAssignableFrom(type) || type.getName().equals(CHANGE);
    }

    /** Ahead of other listeners, which may wait for the very calls that this frees. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof ContextClosedEvent closed) {
            // The event comes before graceful shutdown starts to wait for requests. A child's does not concern us.
            if (closed.getApplicationContext().equals(context)) {
                runtime.drain();
            }
            return;
        }
        try {
            retriers.reload();
        } catch (RetryConfigurationException refused) {
            LogFactory.getLog(ContextEvents.class)
                    .error("The retry policies were not changed. " + refused.getMessage());
        }
    }
}
