package dev.transientretry.spi;

import dev.transientretry.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a library's failures and responses. Every method may decline with null. */
public interface FaultReader {

    /** A SQLState, and the vendor's own code. */
    record SqlError(@Nullable String state, int vendorCode) {}

    /** The failures and results that this reader knows. It is asked about these types and their subtypes alone. */
    List<Class<?>> types();

    /** The HTTP exchange that one link of a cause chain, or a returned response, stands for. */
    default @Nullable HttpExchange exchange(Object failureOrResponse) {
        return null;
    }

    /** The failure that a returned value holds, as a failed {@code Try} does. It is judged as if it had been thrown. */
    default @Nullable Throwable failureIn(Object result) {
        return null;
    }

    /** The state and code of a database error that is no {@code SQLException}, for the core's tables to judge. */
    default @Nullable SqlError sqlError(Throwable link) {
        return null;
    }

    /** Whether the link says that the operation that failed is safe to repeat, as a read is. */
    default boolean isHarmless(Throwable link) {
        return false;
    }

    /** The kind of a link that has an {@link #exchange}, if the library knows better than its status, as of throttling by a 400. */
    default Fault.@Nullable Kind overrule(Throwable link) {
        return null;
    }

    /** Whether the client had already tried more than once. That counts as an inner retry that gave up. */
    default boolean wasRetried(Throwable link) {
        return false;
    }

    /** The body of a response, so that it can be closed when the response is discarded. */
    default @Nullable Object body(Object response) {
        return null;
    }

    /**
     * Judges one link of a cause chain, ahead of the core's rules. A transient answer stands for the links beneath it,
     * unless one of those is permanent. {@link Fault#of(Throwable)} judges any other failure that the link holds.
     */
    default @Nullable Fault fault(Throwable link) {
        return null;
    }
}
