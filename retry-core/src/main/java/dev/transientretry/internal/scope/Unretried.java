package dev.transientretry.internal.scope;

import dev.transientretry.RetryContext;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The context of an annotated method that a test runs with no retrying around it, as a slice or a plain unit test does. */
public record Unretried(String idempotencyKey) implements RetryContext {

    /** Null unless a test is running an annotated method on this thread. Anywhere else, a key that no call has would mislead. */
    public static @Nullable RetryContext find() {
        List<StackWalker.StackFrame> frames = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(Stream::toList);
        boolean inTest = frames.stream()
                .anyMatch(frame -> frame.getClassName().matches("(org\\.(junit|testng)|io\\.kotest)\\..*"));
        return inTest && frames.stream().anyMatch(Unretried::isAnnotated)
                ? new Unretried(UUID.randomUUID().toString())
                : null;
    }

    @Override
    public int attempt() {
        return 1;
    }

    @Override
    public Optional<Duration> remaining() {
        return Optional.empty();
    }

    private static boolean isAnnotated(StackWalker.StackFrame frame) {
        return isAnnotated(frame.getDeclaringClass(), frame.getMethodName());
    }

    private static boolean isAnnotated(Class<?> type, String method) {
        try {
            return carries(type)
                    || Stream.of(type.getDeclaredMethods())
                            .anyMatch(each -> each.getName().equals(method) && carries(each))
                    || Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                            .anyMatch(parent -> isAnnotated(parent, method));
        } catch (NoClassDefFoundError optionalDependency) {
            return false;
        }
    }

    /** Whether the annotation is on the element, or on one of its annotations. */
    private static boolean carries(AnnotatedElement element) {
        return Stream.of(element.getAnnotations())
                .flatMap(own -> Stream.concat(
                        Stream.of(own), Stream.of(own.annotationType().getAnnotations())))
                .anyMatch(each -> each.annotationType().getName().equals("dev.transientretry.spring.TransientRetry"));
    }
}
