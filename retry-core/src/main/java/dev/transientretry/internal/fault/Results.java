package dev.transientretry.internal.fault;

import dev.transientretry.spi.HttpExchange;
import org.jspecify.annotations.Nullable;

/** Recognises returned HTTP responses, and frees results that nobody will read. */
public final class Results {

    private Results() {}

    /** Whether results of this type are HTTP responses. */
    public static boolean isResponse(Class<?> type) {
        return KnownType.of(type).isResponse();
    }

    /** Whether the result is an HTTP response with an error status. */
    public static boolean isErrorResponse(@Nullable Object result) {
        HttpExchange exchange = result != null && isResponse(result.getClass())
                ? KnownType.of(result.getClass()).exchange(result)
                : null;
        return exchange != null && exchange.status() >= 400;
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
        } else if (result != null && isResponse(result.getClass())) {
            KnownType.of(result.getClass()).readers().forEach(reader -> discard(reader.body(result)));
        }
    }
}
