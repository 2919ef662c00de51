package dev.transientretry.spring.scan;

import dev.transientretry.internal.engine.Reach;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ClassUtils;

/** Reads what each annotated method can reach: in the background at start-up, for a warning, and again when a call needs it. */
public final class CodeScanner {

    private static final Log LOG = LogFactory.getLog(CodeScanner.class);

    private final ConfigurableListableBeanFactory beans;
    private final Predicate<Object> isWatched;

    /** A scanner that judges a client by asking {@code isWatched} about the live object. */
    public CodeScanner(ConfigurableListableBeanFactory beans, Predicate<Object> isWatched) {
        this.beans = beans;
        this.isWatched = isWatched;
    }

    /** What the method can reach on this object, which is null for a static method. */
    public Reach scan(Method method, Class<?> owner, @Nullable Object target) {
        try {
            return MethodScan.of(method, owner, target, beans, isWatched);
        } catch (RuntimeException | LinkageError unreadable) {
            LOG.debug("The code of " + method + " cannot be read", unreadable);
            return new Reach(
                    "code that could not be read (" + unreadable.getClass().getName() + ")", Set.of(), Set.of());
        }
    }

    /** Warns if the method can reach a write that would stop every retry of it. */
    public void warnOfUnwatchedWrite(String name, Method method, Class<?> owner, @Nullable Object target) {
        String write = scan(method, owner, target).unwatchedWrite();
        if (write != null) {
            LOG.warn(
                    name + " will not be retried, because of " + write
                            + ". Wrap that call in Steps.once(name, ...), or in"
                            + " Steps.repeatable(...) if running it again is harmless. An HTTP client is watched once it is a bean.");
        }
    }

    /** The class's bytecode; empty for a generated class, and in a native image. */
    public static Optional<ClassReader> classFile(Class<?> type) {
        try (InputStream bytes = new ClassPathResource(ClassUtils.getClassFileName(type), type).getInputStream()) {
            return Optional.of(new ClassReader(bytes));
        } catch (IOException | IllegalArgumentException unreadable) {
            return Optional.empty();
        }
    }
}
