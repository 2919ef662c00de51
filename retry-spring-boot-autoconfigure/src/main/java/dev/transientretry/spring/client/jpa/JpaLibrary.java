package dev.transientretry.spring.client.jpa;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;

/** Found through {@link java.util.ServiceLoader}. */
public final class JpaLibrary extends Library {

    public JpaLibrary() {
        super("jpa", "jakarta.persistence.PersistenceException");
    }

    @Override
    public FaultReader faultReader() {
        return new JpaReader();
    }
}
