package dev.transientretry.spring.jdbc;

import dev.transientretry.internal.fault.FaultReader;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.springframework.util.ClassUtils;

/** Provides the readers of database failures whose libraries are present. */
public final class DatabaseReaders implements FaultReader.Provider {

    /** Made by {@link ServiceLoader}. */
    public DatabaseReaders() {}

    @Override
    public List<FaultReader> readers() {
        List<FaultReader> readers = new ArrayList<>();
        if (hasSpringTransactions()) {
            readers.add(new SpringDataReader());
        }
        if (isPresent("jakarta.persistence.PersistenceException")) {
            readers.add(new JpaReader());
        }
        if (isPresent("io.r2dbc.spi.R2dbcException")) {
            readers.add(new R2dbcReader());
        }
        return readers;
    }

    static boolean hasSpringTransactions() {
        return isPresent("org.springframework.transaction.TransactionException");
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, DatabaseReaders.class.getClassLoader());
    }
}
