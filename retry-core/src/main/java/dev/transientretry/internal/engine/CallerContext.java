package dev.transientretry.internal.engine;

/** The thread-bound state of a caller, such as its MDC, captured so that other threads can work in its name. */
@FunctionalInterface
public interface CallerContext {

    /** Carries nothing. */
    CallerContext NONE = () -> () -> {};

    /** Puts the caller's state on this thread, and returns what puts the thread's own back. */
    Runnable enter();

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
                Runnable leaveBase = base.enter();
                Runnable leaveOther = other.enter();
                return () -> {
                    leaveOther.run();
                    leaveBase.run();
                };
            }

            @Override
            public CallerContext overlaidWith(Object subscriberContext) {
                return base.then(other.overlaidWith(subscriberContext));
            }
        };
    }

    /** Runs the work in the caller's name. */
    default void run(Runnable work) {
        Runnable leave = enter();
        try {
            work.run();
        } finally {
            leave.run();
        }
    }
}
