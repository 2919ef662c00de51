package dev.transientretry.internal.engine;

/** The thread-bound state of a caller, such as its MDC, captured so that other threads can work in its name. */
@FunctionalInterface
public interface CallerContext {

    /** Carries nothing. */
    CallerContext NONE = () -> () -> {};

    /** Puts the caller's state on this thread, and returns what puts the thread's own back. */
    Runnable enter();

    /** Takes off this thread any state that the caller did not have, and returns what puts it back. */
    default Runnable clear() {
        return () -> {};
    }

    /** This context, and on top of it the state that a subscriber's Reactor context holds. */
    default CallerContext overlaidWith(Object subscriberContext) {
        return this;
    }

    /** This context, with the other on top of it. */
    default CallerContext then(CallerContext other) {
        if (equals(NONE)) {
            return other;
        }
        CallerContext base = this;
        return new CallerContext() {
            @Override
            public Runnable enter() {
                return both(base.enter(), other.enter());
            }

            @Override
            public Runnable clear() {
                return both(base.clear(), other.clear());
            }

            @Override
            public CallerContext overlaidWith(Object subscriberContext) {
                return base.then(other.overlaidWith(subscriberContext));
            }
        };
    }

    /** As {@link #enter}, on a thread that someone else may have left state on. */
    default Runnable enterAlone() {
        return both(clear(), enter());
    }

    private static Runnable both(Runnable outer, Runnable inner) {
        return () -> {
            inner.run();
            outer.run();
        };
    }

    /** Runs the work in the caller's name, and in nobody else's. */
    default void run(Runnable work) {
        Runnable leave = enterAlone();
        try {
            work.run();
        } finally {
            leave.run();
        }
    }
}
