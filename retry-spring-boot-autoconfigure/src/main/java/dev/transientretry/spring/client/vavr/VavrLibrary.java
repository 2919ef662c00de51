package dev.transientretry.spring.client.vavr;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import io.vavr.control.Try;
import java.util.List;

/** Found through {@link java.util.ServiceLoader}. */
public final class VavrLibrary extends Library {

    public VavrLibrary() {
        super("vavr", "io.vavr.control.Try");
    }

    @Override
    public FaultReader faultReader() {
        return new FaultReader() {
            @Override
            public List<Class<?>> types() {
                return List.of(Try.Failure.class);
            }

            @Override
            public Throwable failureIn(Object result) {
                return ((Try<?>) result).getCause();
            }
        };
    }
}
