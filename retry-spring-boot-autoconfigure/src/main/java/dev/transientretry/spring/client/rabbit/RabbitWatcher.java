package dev.transientretry.spring.client.rabbit;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.ThreadTransaction;
import java.util.Collection;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessagePostProcessor;
import org.springframework.amqp.rabbit.core.BatchingRabbitTemplate;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Watches a template through its post-processors, which see a message only once there is a channel for it. */
final class RabbitWatcher implements Watcher {

    @Override
    public @Nullable Object watch(Object bean) {
        // A batching template sends later, on a thread of its own.
        if (!(bean instanceof RabbitTemplate template) || bean instanceof BatchingRabbitTemplate) {
            return null;
        }
        if (!watches(template)) {
            template.addBeforePublishPostProcessors(
                    new Recorder(template, "a RabbitMQ message that was sent or may have been"));
            template.addAfterReceivePostProcessors(
                    new Recorder(template, "a message that was taken from a RabbitMQ queue"));
        }
        return template;
    }

    /** The application may have replaced the post-processors since. */
    @Override
    public boolean watches(Object client) {
        return client instanceof RabbitTemplate template
                && Stream.ofNullable(template.getBeforePublishPostProcessors())
                        .flatMap(Collection::stream)
                        .anyMatch(Recorder.class::isInstance);
    }

    private record Recorder(RabbitTemplate template, String description) implements MessagePostProcessor {

        @Override
        public Message postProcessMessage(Message message) {
            if (AttemptBinding.current() != null) {
                Effect effect = Effect.begin(description);
                effect.sent();
                ThreadTransaction transaction = ThreadTransaction.current();
                if (transaction != null
                        && template.isChannelTransacted()
                        && (template.getConnectionFactory().equals(transaction.resource())
                                || endsWithTheTransaction())) {
                    transaction.add(effect);
                }
            }
            return message;
        }

        /** A channel that an enclosing transaction has bound is not rolled back with this one. */
        private static boolean endsWithTheTransaction() {
            return TransactionSynchronizationManager.getSynchronizations().stream()
                    .anyMatch(each ->
                            each.getClass().getName().startsWith("org.springframework.amqp.rabbit.connection."));
        }
    }
}
