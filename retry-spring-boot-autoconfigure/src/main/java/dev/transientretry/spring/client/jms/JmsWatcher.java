package dev.transientretry.spring.client.jms;

import dev.transientretry.Fault;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.NetworkFaults;
import dev.transientretry.spring.client.StandIn;
import dev.transientretry.spring.client.WatchedApi;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Role;
import org.springframework.jms.support.JmsAccessor;

/** Watches messages where they all pass, whichever template sends them: beneath the {@link ConnectionFactory}. */
final class JmsWatcher extends WatchedApi implements Watcher {

    private static final List<Class<?>> API = List.of(
            Connection.class,
            Session.class,
            MessageProducer.class,
            MessageConsumer.class,
            JMSContext.class,
            JMSProducer.class,
            JMSConsumer.class);

    JmsWatcher() {
        super("a JMS message that was sent or received, or may have been");
    }

    @Override
    public @Nullable Object watch(Object bean) {
        return bean instanceof ConnectionFactory ? standIn(bean) : null;
    }

    @Override
    public boolean watches(Object client) {
        return client instanceof JmsAccessor template && template.getConnectionFactory() instanceof StandIn;
    }

    @Override
    protected Role roleOf(Method method, @Nullable Object[] arguments) {
        boolean ofSession =
                method.getDeclaringClass() == Session.class || method.getDeclaringClass() == JMSContext.class;
        return switch (method.getName()) {
            case "send", "publish" -> Role.WRITES;
            case "receive", "receiveNoWait", "receiveBody", "receiveBodyNoWait" -> Role.TAKES;
            case "commit" -> Role.COMMITS;
            case "rollback", "close" -> ofSession ? Role.ROLLS_BACK : Role.READS;
            default -> Role.READS;
        };
    }

    @Override
    protected boolean leadsOn(Method method) {
        return !method.getName().equals("send")
                && API.stream().anyMatch(type -> type.isAssignableFrom(method.getReturnType()));
    }

    /** A producer has a connection already, so a failure to connect is that of a second try. */
    @Override
    protected boolean isRefusal(Method method, @Nullable Object[] arguments, Throwable failure) {
        return NetworkFaults.BUSY.equals(Fault.of(failure));
    }

    @Override
    protected boolean isTransacted(Object made) throws JMSException {
        return made instanceof Session session
                ? !(made instanceof jakarta.jms.XASession) && session.getTransacted()
                : made instanceof JMSContext context
                        && !(made instanceof jakarta.jms.XAJMSContext)
                        && context.getTransacted();
    }
}
