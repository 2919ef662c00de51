package dev.transientretry.spring.jdbc;

import dev.transientretry.Fault;
import dev.transientretry.internal.fault.FaultReader;
import dev.transientretry.internal.fault.SqlFaults;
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
    public @Nullable Fault fault(Throwable link) {
        if (!(link instanceof R2dbcException driver)) {
            return null;
        }
        Fault fault = SqlFaults.of(driver, driver.getSqlState(), driver.getErrorCode());
        if (fault != null) {
            return fault;
        }
        if (driver instanceof R2dbcRollbackException) {
            return SqlFaults.ROLLED_BACK;
        }
        return driver instanceof R2dbcTransientException || driver instanceof R2dbcNonTransientResourceException
                ? SqlFaults.LOST
                : SqlFaults.PERMANENT;
    }
}
