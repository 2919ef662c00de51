package dev.transientretry;

/** Whether running the work twice is the same as running it once. */
public enum Idempotent {
    /** Retry a transient fault unless the attempt had an effect, or an unknown operation may have been executed. The default. */
    AUTO,
    /** Retry every transient fault. */
    TRUE,
    /** As {@link #AUTO}, and only faults that are known not to have been executed. */
    FALSE
}
