package dev.transientretry.spring.client.jms;

import dev.transientretry.Fault;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spring.client.NetworkFaults;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads JMS's exceptions by their type, or by that of the Artemis exception behind one. */
final class JmsReader implements FaultReader {

    @Override
    public List<Class<?>> types() {
        return List.of(JMSException.class, JMSRuntimeException.class);
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        Throwable behind = link.getCause() == null && link instanceof JMSException checked
                ? checked.getLinkedException()
                : link.getCause();
        Fault fault = byName(link);
        fault = fault != null || behind == null ? fault : byName(behind);
        // A linked exception is no cause, so nobody else looks at it.
        return fault == null && link.getCause() == null && behind instanceof IOException ? Fault.of(behind) : fault;
    }

    private static @Nullable Fault byName(Throwable failure) {
        return switch (failure.getClass().getSimpleName().replace("RuntimeException", "Exception")) {
            case "JMSSecurityException",
                    "InvalidDestinationException",
                    "InvalidSelectorException",
                    "InvalidClientIDException",
                    "MessageFormatException" -> NetworkFaults.REFUSED;
            case "ResourceAllocationException", "TransactionRolledBackException", "ActiveMQAddressFullException" ->
                NetworkFaults.BUSY;
            case "ActiveMQNotConnectedException" -> NetworkFaults.NOT_SENT;
            case "ActiveMQUnBlockedException",
                    "ActiveMQConnectionTimedOutException",
                    "ActiveMQDisconnectedException",
                    "ActiveMQObjectClosedException",
                    "ActiveMQTransactionOutcomeUnknownException" -> NetworkFaults.LOST;
            default -> null;
        };
    }
}
