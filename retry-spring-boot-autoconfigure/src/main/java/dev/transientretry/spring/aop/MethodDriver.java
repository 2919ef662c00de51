package dev.transientretry.spring.aop;

import dev.transientretry.internal.engine.RetrySite;

/** A bean that retries methods of an asynchronous return type that the core does not know. */
public interface MethodDriver {

    /** Whether this driver retries the method. */
    boolean supports(AnnotatedMethod method);

    /** Starts, or for a lazy type prepares, one call. What it returns goes to the caller. */
    Object invoke(RetrySite site, MethodCall call);
}
