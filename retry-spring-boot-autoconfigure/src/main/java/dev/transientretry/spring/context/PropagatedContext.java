package dev.transientretry.spring.context;

import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.spring.site.ContextCapture;
import io.micrometer.context.ContextAccessor;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.ThreadLocalAccessor;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** Captures every thread-local that is registered with context-propagation, and the MDC. */
final class PropagatedContext implements ContextCapture {

    private final ContextSnapshotFactory snapshots =
            ContextSnapshotFactory.builder().contextRegistry(new WithMdc()).build();

    private final ContextSnapshot nothing = ContextSnapshotFactory.builder()
            .contextRegistry(new WithMdc())
            .clearMissing(true)
            .build()
            .captureFrom();

    @Override
    public CallerContext capture() {
        return new Captured(snapshots.captureAll());
    }

    private final class Captured implements CallerContext {

        private final ContextSnapshot snapshot;

        Captured(ContextSnapshot snapshot) {
            this.snapshot = snapshot;
        }

        @Override
        public Runnable enter() {
            return snapshot.setThreadLocals()::close;
        }

        @Override
        public Runnable clear() {
            return nothing.setThreadLocals()::close;
        }

        @Override
        public CallerContext overlaidWith(Object subscriberContext) {
            return then(() -> snapshots.setThreadLocalsFrom(subscriberContext)::close);
        }
    }

    /** A view of the global registry. Adding the MDC there would change how the application's own code propagates. */
    private static final class WithMdc extends ContextRegistry {

        private final List<ThreadLocalAccessor<?>> global =
                ContextRegistry.getInstance().getThreadLocalAccessors();
        private final List<ThreadLocalAccessor<?>> own =
                ClassUtils.isPresent("org.slf4j.MDC", WithMdc.class.getClassLoader())
                        ? List.of(new Slf4jThreadLocalAccessor())
                        : List.of();
        private volatile List<ThreadLocalAccessor<?>> both = List.of();
        private volatile int globalSize = -1;

        @Override
        public List<ThreadLocalAccessor<?>> getThreadLocalAccessors() {
            if (globalSize != global.size()) {
                // The MDC goes first, as a tracer writes its own entries into it. A key that came twice would not be
                // put back.
                both = Stream.concat(
                                own.stream()
                                        .filter(mine -> global.stream()
                                                .noneMatch(other -> mine.key().equals(other.key()))),
                                global.stream())
                        .toList();
                globalSize = global.size();
            }
            return both;
        }

        @Override
        public ContextAccessor<?, ?> getContextAccessorForRead(Object context) {
            return ContextRegistry.getInstance().getContextAccessorForRead(context);
        }
    }
}
