package dev.transientretry.spring.client.grpc;

import com.google.protobuf.DescriptorProtos.MethodOptions.IdempotencyLevel;
import dev.transientretry.Fault;
import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Effect;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** One call in an attempt. It is an effect unless its method declares that it is idempotent. */
final class WatchedCall<Q, A> extends ForwardingClientCall.SimpleForwardingClientCall<Q, A> {

    private static final boolean WITH_PROTOBUF =
            ClassUtils.isPresent("io.grpc.protobuf.ProtoMethodDescriptorSupplier", WatchedCall.class.getClassLoader());

    private final RetryContext attempt;
    private final MethodDescriptor<Q, A> method;
    private final String host;
    private final Streams streams;

    private WatchedCall(
            RetryContext attempt, MethodDescriptor<Q, A> method, CallOptions options, Channel next, Streams streams) {
        super(next.newCall(method, options.withStreamTracerFactory(streams)));
        this.attempt = attempt;
        this.method = method;
        this.host = next.authority();
        this.streams = streams;
    }

    static <Q, A> ClientCall<Q, A> of(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        RetryContext attempt = AttemptBinding.current();
        return attempt == null
                ? next.newCall(method, options)
                : new WatchedCall<>(attempt, method, options, next, new Streams());
    }

    @Override
    public void start(Listener<A> listener, Metadata headers) {
        Effect effect = isIdempotent(method)
                ? Effect.harmless(attempt)
                : Effect.begin(
                        attempt, "a gRPC call of " + method.getFullMethodName() + " that succeeded or may have", null);
        effect.awaited(true);
        effect.goesTo(host);
        super.start(
                new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
                    @Override
                    public void onMessage(A message) {
                        effect.answered();
                        super.onMessage(message);
                    }

                    @Override
                    @SuppressWarnings("ReferenceEquality") // The stub makes its exception of this very status.
                    public void onClose(Status status, Metadata trailers) {
                        effect.awaited(false);
                        if (!status.isOk()) {
                            int made = streams.made.get();
                            Fault fault = GrpcReader.of(status, trailers);
                            if (made == 0
                                    || (made == 1
                                            && streams.answered
                                            && method.getType().clientSendsOneMessage()
                                            && fault != null
                                            && fault.kind() == Fault.Kind.NOT_EXECUTED)) {
                                effect.refused();
                            }
                            effect.goesTo(host);
                            effect.explainsAny(link -> Status.fromThrowable(link) == status);
                        }
                        AttemptBinding.run(attempt, () -> super.onClose(status, trailers));
                    }
                },
                headers);
    }

    private static boolean isIdempotent(MethodDescriptor<?, ?> method) {
        return method.isSafe()
                || method.isIdempotent()
                || (WITH_PROTOBUF && Protobuf.declaresIdempotent(method.getSchemaDescriptor()));
    }

    /** Counts the streams that reached a connection. There are several if the channel retries by itself. */
    private static final class Streams extends ClientStreamTracer.Factory {

        final AtomicInteger made = new AtomicInteger();
        volatile boolean answered;

        @Override
        public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
            return new ClientStreamTracer() {
                @Override
                public void streamCreated(Attributes transport, Metadata sent) {
                    made.incrementAndGet();
                }

                @Override
                public void inboundTrailers(Metadata trailers) {
                    answered = true;
                }
            };
        }
    }

    /** Apart, so that the rest loads without Protobuf. */
    private static final class Protobuf {

        static boolean declaresIdempotent(@Nullable Object schema) {
            return schema instanceof ProtoMethodDescriptorSupplier proto
                    && proto.getMethodDescriptor().getOptions().getIdempotencyLevel()
                            != IdempotencyLevel.IDEMPOTENCY_UNKNOWN;
        }
    }
}
