package dev.transientretry.spring.client.grpc;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.util.concurrent.TimeUnit;

/** A managed channel with an interceptor in front of it. gRPC's own way to add one loses the channel's life cycle. */
final class WatchedChannel extends ManagedChannel {

    private final ManagedChannel channel;
    private final ClientInterceptor interceptor;

    WatchedChannel(ManagedChannel channel, ClientInterceptor interceptor) {
        this.channel = channel;
        this.interceptor = interceptor;
    }

    @Override
    public <Q, A> ClientCall<Q, A> newCall(MethodDescriptor<Q, A> method, CallOptions options) {
        return interceptor.interceptCall(method, options, channel);
    }

    @Override
    public String authority() {
        return channel.authority();
    }

    @Override
    public ManagedChannel shutdown() {
        channel.shutdown();
        return this;
    }

    @Override
    public ManagedChannel shutdownNow() {
        channel.shutdownNow();
        return this;
    }

    @Override
    public boolean isShutdown() {
        return channel.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return channel.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return channel.awaitTermination(timeout, unit);
    }

    @Override
    public ConnectivityState getState(boolean connect) {
        return channel.getState(connect);
    }

    @Override
    public void notifyWhenStateChanged(ConnectivityState from, Runnable callback) {
        channel.notifyWhenStateChanged(from, callback);
    }

    @Override
    public void resetConnectBackoff() {
        channel.resetConnectBackoff();
    }

    @Override
    public void enterIdle() {
        channel.enterIdle();
    }
}
