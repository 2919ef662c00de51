package dev.transientretry.spring.client.kafka;

import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import dev.transientretry.spring.client.StandIn;
import dev.transientretry.spring.client.WatchedApi;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/** Records the sends of one producer, and what becomes of its transactions. */
final class WatchedProducer implements MethodInterceptor {

    private final Effect.Transaction transaction = new Effect.Transaction();
    private volatile boolean inTransaction;

    private WatchedProducer() {}

    static <K, V> Producer<K, V> of(Producer<K, V> producer) {
        return StandIn.isLeftAlone(producer) ? producer : StandIn.of(producer, new WatchedProducer());
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        String name = call.getMethod().getName();
        inTransaction |= name.equals("beginTransaction");
        return switch (name) {
            case "send" -> send(call);
            case "commitTransaction" -> WatchedApi.end(transaction, WatchedApi.Role.COMMITS, call::proceed);
            case "abortTransaction" -> WatchedApi.end(transaction, WatchedApi.Role.ROLLS_BACK, call::proceed);
            default -> call.proceed();
        };
    }

    private @Nullable Object send(MethodInvocation call) throws Throwable {
        RetryContext attempt = AttemptBinding.current();
        if (attempt == null) {
            return call.proceed();
        }
        Effect effect = Effect.begin(attempt, "a Kafka record that was sent or may have been", null);
        @Nullable Object[] arguments = call.getArguments();
        Callback own = arguments.length == 2 ? (Callback) arguments[1] : null;
        Thread sender = Thread.currentThread();
        AtomicBoolean returned = new AtomicBoolean();
        Callback watching = (written, failure) -> {
            if (failure != null) {
                // The producer answers from inside send() only for a record that it has not taken.
                if (!returned.get() && Thread.currentThread().equals(sender)) {
                    effect.refused();
                }
                effect.explains(failure);
            }
            if (own != null) {
                AttemptBinding.run(attempt, () -> own.onCompletion(written, failure));
            }
        };
        try {
            return send(requireNonNull(call.getThis()), requireNonNull(arguments[0]), watching);
        } finally {
            returned.set(true);
            if (inTransaction) {
                transaction.add(effect);
            }
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static Object send(Object producer, Object record, Callback callback) {
        return ((Producer) producer).send((org.apache.kafka.clients.producer.ProducerRecord) record, callback);
    }
}
