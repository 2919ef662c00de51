package dev.transientretry.spring.client.grpc;

import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.StandIn;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.stub.AbstractStub;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Watches channels and stubs that are beans, and the channels of Spring gRPC's factories. */
final class GrpcWatcher implements Watcher, ClientInterceptor {

    /** Keeps a call from being watched twice, as a stub bean's on a channel bean would be. */
    private static final CallOptions.Key<Boolean> WATCHED = CallOptions.Key.createWithDefault("transient-retry", false);

    private static final String FACTORY = "org.springframework.grpc.client.GrpcChannelFactory";

    private final @Nullable Class<?> factory =
            ClassUtils.isPresent(FACTORY, getClass().getClassLoader())
                    ? ClassUtils.resolveClassName(FACTORY, getClass().getClassLoader())
                    : null;

    @Override
    public @Nullable Object watch(Object bean) {
        if (bean instanceof AbstractStub<?> stub) {
            return stub.withInterceptors(this);
        } else if (bean instanceof Channel channel) {
            return watched(channel);
        }
        return factory != null && factory.isInstance(bean) && !StandIn.isLeftAlone(bean)
                ? StandIn.of(bean, call -> {
                    Object result = call.proceed();
                    return result instanceof Channel channel ? watched(channel) : result;
                })
                : null;
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
        return options.getOption(WATCHED)
                ? next.newCall(method, options)
                : WatchedCall.of(method, options.withOption(WATCHED, true), next);
    }

    private Channel watched(Channel channel) {
        return channel instanceof ManagedChannel managed
                ? new WatchedChannel(managed, this)
                : ClientInterceptors.intercept(channel, this);
    }
}
