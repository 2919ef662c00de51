package dev.transientretry.spring.client.jpa;

import dev.transientretry.spi.Checkpoint;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Found through {@link java.util.ServiceLoader}. */
public final class JpaLibrary extends Library {

    public JpaLibrary() {
        super("jpa", "jakarta.persistence.PersistenceException");
    }

    @Override
    public FaultReader faultReader() {
        return new JpaReader();
    }

    @Override
    public @Nullable Supplier<List<Checkpoint>> checkpoints() {
        boolean present = Stream.of("org.hibernate.Session", "org.springframework.orm.jpa.EntityManagerHolder")
                .allMatch(name -> ClassUtils.isPresent(name, getClass().getClassLoader()));
        return present ? OpenInView::all : null;
    }
}
