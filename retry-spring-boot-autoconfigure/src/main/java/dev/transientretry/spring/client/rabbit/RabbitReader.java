package dev.transientretry.spring.client.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.PossibleAuthenticationFailureException;
import com.rabbitmq.client.ShutdownSignalException;
import dev.transientretry.Fault;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spring.client.NetworkFaults;
import java.util.List;

/** Reads the reply codes with which RabbitMQ closes a channel or a connection. Its client wraps even a refusal in an IOException. */
final class RabbitReader implements FaultReader {

    @Override
    public List<Class<?>> types() {
        return List.of(ShutdownSignalException.class, PossibleAuthenticationFailureException.class);
    }

    @Override
    public Fault fault(Throwable link) {
        if (!(link instanceof ShutdownSignalException shutdown)) {
            // The broker says so if the password is wrong. Otherwise the connection was only cut while logging in.
            return link instanceof AuthenticationFailureException ? NetworkFaults.REFUSED : NetworkFaults.NOT_SENT;
        }
        int code = shutdown.getReason() instanceof AMQP.Channel.Close close
                ? close.getReplyCode()
                : shutdown.getReason() instanceof AMQP.Connection.Close close ? close.getReplyCode() : 0;
        return switch (code) {
            case 0,
                    AMQP.REPLY_SUCCESS,
                    AMQP.CONNECTION_FORCED,
                    AMQP.RESOURCE_LOCKED,
                    AMQP.RESOURCE_ERROR,
                    AMQP.INTERNAL_ERROR -> NetworkFaults.LOST;
            default -> NetworkFaults.REFUSED;
        };
    }
}
