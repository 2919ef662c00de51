package dev.transientretry.spring.site;

import dev.transientretry.internal.engine.CallerContext;

/** A bean that captures the caller's thread-bound context, for attempts on other threads. */
@FunctionalInterface
public interface ContextCapture {

    /** Captures the context of this thread. */
    CallerContext capture();
}
