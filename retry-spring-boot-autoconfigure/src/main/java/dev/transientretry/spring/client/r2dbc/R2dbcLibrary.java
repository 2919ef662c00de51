package dev.transientretry.spring.client.r2dbc;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Found through {@link java.util.ServiceLoader}. */
public final class R2dbcLibrary extends Library {

    public R2dbcLibrary() {
        super("r2dbc", "io.r2dbc.spi.R2dbcException");
    }

    @Override
    public FaultReader faultReader() {
        return new R2dbcReader();
    }

    @Override
    public @Nullable Watcher watcher() {
        return ClassUtils.isPresent(
                        "org.springframework.r2dbc.core.DatabaseClient",
                        getClass().getClassLoader())
                ? new R2dbcWatcher()
                : null;
    }
}
