package dev.transientretry.spring.durable.format;

import org.jspecify.annotations.Nullable;

/** A call cannot be stored, or a stored one cannot be run. The message holds no argument, so it is safe to show. */
public final class UnfitException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final @Nullable String route;

    /** The problem is a clause. */
    public UnfitException(String problem) {
        this(problem, null, null);
    }

    /** The cause may quote arguments, and so belongs only in the DEBUG log. */
    public UnfitException(String problem, Throwable cause) {
        this(problem, null, cause);
    }

    private UnfitException(String problem, @Nullable String route, @Nullable Throwable cause) {
        super(problem, cause);
        this.route = route;
    }

    /** A stored call that this node cannot run, nor any other of its route, though a node with other code might. */
    public static UnfitException here(String problem, String route, @Nullable Throwable cause) {
        return new UnfitException(problem, route, cause);
    }

    /** The route of a call that is to be left to other nodes; null if none could run it. */
    public @Nullable String route() {
        return route;
    }
}
