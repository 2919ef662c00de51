package dev.transientretry.spring.tracing;

import dev.transientretry.Fault;
import dev.transientretry.Verdict;
import dev.transientretry.internal.engine.Monitor;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;

/** Marks each retry with a span under the caller's. A monitor hears nothing of a first success, so that costs nothing. */
record RetrySpans(Tracer tracer) implements Monitor {

    @Override
    public void onAttempt(AttemptEvent event) {
        Span caller = event.verdict() == Verdict.RETRY ? tracer.currentSpan() : null;
        Span span = caller == null ? null : tracer.nextSpan(caller);
        if (span == null) {
            return;
        }
        Throwable failure = event.attempt().failure();
        Fault fault = event.attempt().fault();
        // The failure is not attached as the span's error: its message may hold a secret.
        span.name("retry")
                .tag("retry.policy", event.policy())
                .tag("retry.method", event.method())
                .tag("retry.attempt", String.valueOf(event.attempt().number()))
                .tag("retry.wait.ms", String.valueOf(event.nextWait().toMillis()))
                .tag(
                        "retry.exception",
                        failure == null ? "none" : failure.getClass().getName())
                .tag("retry.status", fault == null || fault.status() == 0 ? "none" : String.valueOf(fault.status()))
                .start()
                .end();
    }
}
