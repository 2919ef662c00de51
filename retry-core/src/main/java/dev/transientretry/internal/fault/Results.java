package dev.transientretry.internal.fault;

import org.jspecify.annotations.Nullable;

/** Recognises returned HTTP responses, and frees results that nobody will read. */
public final class Results {

    private Results() {}

    /** Whether results of this type are HTTP responses. */
    public static boolean isResponse(Class<?> type) {
        return KnownType.of(type).isResponse();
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
