package dev.transientretry.internal.fault;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises returned HTTP responses, and frees results that nobody will read. */
public final class Results {

    private Results() {}

    /** Whether results of this type may stand for a failure, as HTTP responses do. */
    public static boolean mayHoldFailure(Class<?> type) {
        return KnownType.of(type).mayHoldFailure();
    }

    /** The failure that the result holds, if it is of a type that can hold one. */
    public static @Nullable Throwable failureIn(@Nullable Object result) {
        List<FaultReader> readers = result == null || !mayHoldFailure(result.getClass())
                ? List.of()
                : KnownType.of(result.getClass()).readers();
        Throwable failure = null;
        for (int i = 0; failure == null && i < readers.size(); i++) {
            failure = readers.get(i).failureIn(requireNonNull(result));
        }
        return failure;
    }

    /** The HTTP exchange that the result tells of, if it is a response. */
    static @Nullable HttpExchange exchangeOf(@Nullable Object result) {
        return result != null && mayHoldFailure(result.getClass())
                ? KnownType.of(result.getClass()).exchange(result)
                : null;
    }

    /** Whether the result is an HTTP response with an error status, or holds a failure. */
    public static boolean standsForFailure(@Nullable Object result) {
        HttpExchange exchange = exchangeOf(result);
        return (exchange != null && exchange.status() >= 400) || failureIn(result) != null;
    }

    /** Closes the result if it can be closed, or else its body. */
    public static void discard(@Nullable Object result) {
        if (result instanceof AutoCloseable closeable) {
            try {
                closeable.close();
            } catch (Exception failure) {
                System.getLogger("dev.transientretry")
                        .log(System.Logger.Level.DEBUG, "Could not close a discarded result", failure);
            }
        } else if (result != null && mayHoldFailure(result.getClass())) {
            KnownType.of(result.getClass()).readers().forEach(reader -> discard(reader.body(result)));
        }
    }
}
