package dev.transientretry.spring.client.grpc;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class GrpcLibrary extends Library {

    public GrpcLibrary() {
        super("grpc", "io.grpc.stub.AbstractStub");
    }

    @Override
    public FaultReader faultReader() {
        return new GrpcReader();
    }

    @Override
    public Watcher watcher() {
        return new GrpcWatcher();
    }
}
