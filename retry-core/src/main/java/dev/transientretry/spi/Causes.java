package dev.transientretry.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Walks cause chains, which may be cyclic or very deep. */
public final class Causes {

    private static final int MOST_LINKS = 100_000;

    private Causes() {}

    /** The failure and its causes, outermost first. In a cycle a link may appear more than once. */
    @SuppressWarnings("MixedMutabilityReturnType") // Callers only read it, and a copy would slow every failure.
    public static List<Throwable> of(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause == null) {
            return List.of(failure);
        }
        List<Throwable> chain = new ArrayList<>(4);
        chain.add(failure);
        // Meeting the link from half as deep reveals a cycle, with no set to maintain.
        while (cause != null && !same(cause, chain.get(chain.size() / 2)) && chain.size() < MOST_LINKS) {
            chain.add(cause);
            cause = cause.getCause();
        }
        return chain;
    }

    /** Whether this very object is a link of the chain. */
    public static boolean contains(List<Throwable> chain, @Nullable Object candidate) {
        for (int i = 0; candidate != null && i < chain.size(); i++) {
            if (same(chain.get(i), candidate)) {
                return true;
            }
        }
        return false;
    }

    /** Whether some link is of one of the types. */
    public static boolean anyIs(List<Throwable> chain, List<Class<? extends Throwable>> types) {
        for (int t = 0; t < types.size(); t++) {
            for (int i = 0; i < chain.size(); i++) {
                if (types.get(t).isInstance(chain.get(i))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The link's message; empty if it has none, or throws when asked for it. */
    public static String message(Throwable link) {
        try {
            return Objects.requireNonNullElse(link.getMessage(), "");
        } catch (RuntimeException broken) {
            return "";
        }
    }

    /** As {@link #message}, in lower case. */
    public static String lowerCaseMessage(Throwable link) {
        return message(link).toLowerCase(Locale.ROOT);
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean same(Object one, Object other) {
        return one == other;
    }
}
