package dev.transientretry.spring.stack;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.Descriptors;
import com.google.protobuf.StringValue;
import dev.transientretry.Outcome;
import dev.transientretry.spring.testing.CuttingProxy;
import feign.Client;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.Mockito;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.grpc.client.autoconfigure.CompositeChannelFactoryAutoConfiguration;
import org.springframework.boot.grpc.client.autoconfigure.GrpcClientAutoConfiguration;
import org.springframework.grpc.client.GrpcChannelFactory;

class GrpcIT extends StackContract {

    private static final MethodDescriptor<StringValue, StringValue> CHARGE = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(StringValue.getDefaultInstance()),
                    ProtoUtils.marshaller(StringValue.getDefaultInstance()))
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("shop.Payments/Charge")
            .build();

    static class Payments extends Client {

        private final Channel channel;

        Payments(GrpcChannelFactory channels) {
            channel = channels.createChannel("payments");
        }

        @Override
        void write(String account) {
            call(CHARGE, account);
        }

        void call(MethodDescriptor<StringValue, StringValue> method, String account) {
            ClientCalls.blockingUnaryCall(channel, method, CallOptions.DEFAULT, StringValue.of(account));
        }

        void awaitConnection() {
            ManagedChannel managed = (ManagedChannel) channel;
            org.awaitility.Awaitility.await().until(() -> {
                managed.resetConnectBackoff();
                return managed.getState(true) == io.grpc.ConnectivityState.READY;
            });
        }
    }

    private final AtomicInteger charges = new AtomicInteger();
    private volatile Status refusal;
    private volatile String pushback;
    private volatile boolean cut;
    private CuttingProxy proxy;

    @BeforeAll
    void startServer() throws IOException {
        io.grpc.Server server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(ServerServiceDefinition.builder("shop.Payments")
                        .addMethod(CHARGE, ServerCalls.asyncUnaryCall((request, answer) -> {
                            Status status = request.getValue().equals("wrong") ? Status.INVALID_ARGUMENT : refusal;
                            if (status != null) {
                                Metadata trailers = new Metadata();
                                Optional.ofNullable(pushback)
                                        .ifPresent(millis -> trailers.put(
                                                Metadata.Key.of(
                                                        "grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER),
                                                millis));
                                answer.onError(status.asException(trailers));
                                return;
                            }
                            charges.incrementAndGet();
                            if (cut) {
                                proxy.loseNextReply();
                            }
                            answer.onNext(request);
                            answer.onCompleted();
                        }))
                        .build())
                .build()
                .start();
        untilTheEnd(server::shutdownNow);
        proxy = untilTheEnd(new CuttingProxy(server.getPort()));
    }

    @Override
    SpringApplicationBuilder application() {
        charges.set(0);
        refusal = null;
        pushback = null;
        cut = false;
        return with(
                        Payments.class,
                        SslAutoConfiguration.class,
                        GrpcClientAutoConfiguration.class,
                        CompositeChannelFactoryAutoConfiguration.class)
                .properties("spring.grpc.client.channel.payments.target=static://127.0.0.1:" + proxy.port());
    }

    @Override
    void refuse(boolean forNow) {
        refusal = forNow ? Status.RESOURCE_EXHAUSTED : null;
    }

    @Override
    void loseReply() {
        cut = true;
    }

    @Override
    int effects() {
        return charges.get();
    }

    @ParameterizedTest
    @CsvSource({
        "ABORTED, , false, EXHAUSTED, 4",
        "UNAVAILABLE, , false, UNSAFE, 1",
        "UNAVAILABLE, , true, EXHAUSTED, 4",
        "UNAVAILABLE, 9000, false, EXHAUSTED, 4",
        "UNAVAILABLE, -1, true, PERMANENT, 1",
        "DEADLINE_EXCEEDED, , false, UNSAFE, 1",
        "DEADLINE_EXCEEDED, , true, EXHAUSTED, 4",
        "UNKNOWN, , true, PERMANENT, 1"
    })
    void aStatusIsJudgedWithItsPushbackAndItsMethod(
            Status.Code code, String millis, boolean idempotent, Outcome outcome, int attempts) {
        refusal = code.toStatus();
        pushback = millis;

        Throwable unused = catchThrowable(() -> client.any(() -> ((Payments) client)
                .call(CHARGE.toBuilder().setIdempotent(idempotent).build(), target)));

        assertEnded(outcome, attempts);
        assertThat(recorder().waits("default")).allMatch(wait -> wait.equals(ofSeconds(9)) == "9000".equals(millis));
    }

    @Test
    void theIdempotencyLevelOfAProtoFileCounts() throws Exception {
        Descriptors.FileDescriptor file = Descriptors.FileDescriptor.buildFrom(
                com.google.protobuf.TextFormat.parse("""
name: "shop.proto" message_type { name: "M" }
service { name: "Payments" method { name: "Charge" input_type: "M" output_type: "M" options { idempotency_level: NO_SIDE_EFFECTS } } }""", DescriptorProtos.FileDescriptorProto.class),
                new Descriptors.FileDescriptor[0]);
        ProtoMethodDescriptorSupplier schema = Mockito.mock();
        Mockito.when(schema.getMethodDescriptor())
                .thenReturn(file.getServices().get(0).getMethods().get(0));

        client.any(() -> {
            ((Payments) client)
                    .call(CHARGE.toBuilder().setSchemaDescriptor(schema).build(), target);
            failOnce();
        });

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aCallThatFoundNoConnectionIsRetried() throws Exception {
        client.run(
                target,
                () -> {
                    proxy.refuseConnections(isFirstAttempt());
                    if (!isFirstAttempt()) {
                        ((Payments) client).awaitConnection();
                    }
                },
                () -> {});

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertEffects(1);
    }
}
