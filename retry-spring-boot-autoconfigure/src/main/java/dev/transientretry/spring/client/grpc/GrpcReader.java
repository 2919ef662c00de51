package dev.transientretry.spring.client.grpc;

import dev.transientretry.Fault;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spring.client.NetworkFaults;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads gRPC's status codes, and the pushback with which a server says when to come back. */
final class GrpcReader implements FaultReader {

    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

    @Override
    public List<Class<?>> types() {
        return List.of(StatusRuntimeException.class, StatusException.class);
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        return of(Status.fromThrowable(link), Status.trailersFromThrowable(link));
    }

    /** Null if the cause knows better. */
    static @Nullable Fault of(Status status, @Nullable Metadata trailers) {
        String pushback = trailers == null ? null : trailers.get(PUSHBACK);
        String description = String.valueOf(status.getDescription());
        Fault fault = switch (status.getCode()) {
            // As with a 503, a proxy or the transport may say so after the call ran.
            case UNAVAILABLE ->
                status.getCause() instanceof IOException
                        ? null
                        : pushback != null ? NetworkFaults.BUSY : NetworkFaults.FAILED;
            case RESOURCE_EXHAUSTED ->
                description.contains("exceeds maximum size") || description.contains("larger than max")
                        ? NetworkFaults.REFUSED
                        : NetworkFaults.BUSY;
            case ABORTED -> NetworkFaults.BUSY;
            case DEADLINE_EXCEEDED -> NetworkFaults.LOST;
            case INTERNAL, UNKNOWN, CANCELLED ->
                status.getCause() != null
                        ? null
                        : description.startsWith("RST_STREAM") ? NetworkFaults.LOST : NetworkFaults.REFUSED;
            default -> NetworkFaults.REFUSED;
        };
        // Anything but a wait means "do not retry".
        return fault == null || !fault.isTransient() || pushback == null
                ? fault
                : pushback.matches("\\d{1,9}")
                        ? fault.withRetryAfter(Duration.ofMillis(Long.parseLong(pushback)))
                        : NetworkFaults.REFUSED;
    }
}
