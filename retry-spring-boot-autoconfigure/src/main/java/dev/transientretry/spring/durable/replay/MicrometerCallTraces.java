package dev.transientretry.spring.durable.replay;

import dev.transientretry.Attempt;
import dev.transientretry.spring.durable.CallTraces;
import io.micrometer.tracing.Link;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.ObjectProvider;

/**
 * Links replays to their origin with Micrometer Tracing. It writes the W3C header itself: a propagator would add
 * baggage, which does not belong in a database, and can only be read back as the parent of a span, not as a link.
 */
public final class MicrometerCallTraces implements CallTraces {

    private static final String HEADER = "traceparent";
    private static final Pattern FORM = Pattern.compile("00-([0-9a-f]{32})-([0-9a-f]{16})-0([01])");

    private final Supplier<Tracer> tracers;

    public MicrometerCallTraces(ObjectProvider<Tracer> tracers) {
        this.tracers = org.springframework.util.function.SingletonSupplier.of(
                () -> tracers.getIfUnique(() -> Tracer.NOOP))::obtain;
    }

    @Override
    public Map<String, String> capture() {
        Span span = tracers.get().currentSpan();
        if (span == null) {
            return Map.of();
        }
        TraceContext context = span.context();
        // Brave's trace ids may have only 64 bits.
        String header = "00-" + "0".repeat(Math.max(0, 32 - context.traceId().length())) + context.traceId() + "-"
                + context.spanId() + (Boolean.TRUE.equals(context.sampled()) ? "-01" : "-00");
        return FORM.matcher(header).matches() ? Map.of(HEADER, header) : Map.of();
    }

    @Override
    public Attempt inSpan(Map<String, String> headers, String policy, String method, Supplier<Attempt> replay) {
        Tracer tracer = tracers.get();
        Span.Builder builder =
                tracer.spanBuilder().setNoParent().name("replay " + method).tag("retry.policy", policy);
        Matcher origin = FORM.matcher(headers.getOrDefault(HEADER, ""));
        if (origin.matches()) {
            builder.addLink(new Link(tracer.traceContextBuilder()
                    .traceId(origin.group(1))
                    .spanId(origin.group(2))
                    .sampled(origin.group(3).equals("1"))
                    .build()));
        }
        Span span = builder.start();
        try (Tracer.SpanInScope unused = tracer.withSpan(span)) {
            Attempt attempt = replay.get();
            span.tag("retry.attempt", attempt.number());
            if (attempt.failed()) {
                span.tag("retry.failure", attempt.summary());
            }
            return attempt;
        } finally {
            span.end();
        }
    }
}
