package dev.transientretry.spring.client.reactor;

import dev.transientretry.Fault;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/** Found through {@link java.util.ServiceLoader}. */
public final class ReactorLibrary extends Library {

    public ReactorLibrary() {
        super("reactor", "reactor.core.Exceptions");
    }

    /** Several failures in one, as from {@code zipDelayError}, count as the one that speaks most against a retry. */
    @Override
    public FaultReader faultReader() {
        return new FaultReader() {
            @Override
            public List<Class<?>> types() {
                return List.of(Exceptions.multiple().getClass());
            }

            @Override
            public @Nullable Fault fault(Throwable link) {
                return Exceptions.unwrapMultipleExcludingTracebacks(link).stream()
                        .map(Fault::of)
                        .min(Comparator.comparing(Fault::isTransient)
                                .thenComparing(fault -> fault.effect() == null)
                                .thenComparing(fault -> fault.kind() == Fault.Kind.NOT_EXECUTED)
                                .thenComparing(Fault::retryAfter, Comparator.nullsLast(Comparator.reverseOrder())))
                        .orElse(null);
            }
        };
    }
}
