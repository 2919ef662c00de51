package dev.transientretry.internal.fault;

import dev.transientretry.Fault;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** What an integration knows about a library's failures and responses. Every method may decline with null. */
public interface FaultReader {

    /** Found through {@link ServiceLoader}, so that a hand-built policy knows as much as a configured one. */
    interface Provider {

        /** The readers whose libraries are on the class path. */
        List<FaultReader> readers();
    }

    /** The failures and HTTP responses that this reader knows. It is asked about these types and their subtypes alone. */
    List<Class<?>> types();

    /** The HTTP exchange that one link of a cause chain, or a returned response, stands for. */
    default @Nullable HttpExchange exchange(Object failureOrResponse) {
        return null;
    }

    /** The body of a response, so that it can be closed when the response is discarded. */
    default @Nullable Object body(Object response) {
        return null;
    }

    /**
     * Judges one link of a cause chain, ahead of the core's rules. A transient answer stands for the links beneath it,
     * unless one of those is permanent. {@link BuiltInFaults#of} judges any other failure that the link holds.
     */
    default @Nullable Fault fault(Throwable link) {
        return null;
    }
}
