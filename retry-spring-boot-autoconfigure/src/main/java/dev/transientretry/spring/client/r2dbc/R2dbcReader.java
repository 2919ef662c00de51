package dev.transientretry.spring.client.r2dbc;

import dev.transientretry.Fault;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spi.FaultReader;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.R2dbcNonTransientResourceException;
import io.r2dbc.spi.R2dbcRollbackException;
import io.r2dbc.spi.R2dbcTransientException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the exceptions of R2DBC drivers and pools. */
final class R2dbcReader implements FaultReader {

    @Override
    public List<Class<?>> types() {
        return List.of(R2dbcException.class);
    }

    @Override
    public @Nullable SqlError sqlError(Throwable link) {
        return link instanceof R2dbcException driver ? new SqlError(driver.getSqlState(), driver.getErrorCode()) : null;
    }

    @Override
    public Fault fault(Throwable driver) {
        if (driver instanceof R2dbcRollbackException) {
            return DatabaseFaults.ROLLED_BACK;
        }
        return driver instanceof R2dbcTransientException || driver instanceof R2dbcNonTransientResourceException
                ? DatabaseFaults.LOST
                : DatabaseFaults.PERMANENT;
    }
}
