package dev.transientretry.spring.aop;

import dev.transientretry.Idempotent;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.config.Policies;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * A method under {@code @TransientRetry}, as one class has it.
 *
 * @param method the most specific declaration
 * @param owner the user's class, or the interface of a bean that has no class of its own
 * @param annotation the annotation that governs it
 */
public record AnnotatedMethod(Method method, Class<?> owner, TransientRetry annotation) {

    private static final Set<String> ASYNCHRONOUS = Set.of(
            Future.class.getName(),
            CompletionStage.class.getName(),
            Flow.Publisher.class.getName(),
            "org.reactivestreams.Publisher",
            "kotlinx.coroutines.flow.Flow",
            "kotlinx.coroutines.Deferred",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "io.vavr.concurrent.Future");

    static AnnotatedMethod of(Method specific, Class<?> targetClass, TransientRetry annotation) {
        Class<?> owner = ClassUtils.getUserClass(targetClass);
        if (Proxy.isProxyClass(targetClass) || ClassUtils.isLambdaClass(targetClass)) {
            owner = Stream.of(targetClass.getInterfaces())
                    .filter(type -> ClassUtils.hasMethod(type, specific.getName(), specific.getParameterTypes()))
                    .findFirst()
                    .orElse(specific.getDeclaringClass());
        }
        return new AnnotatedMethod(specific, owner, annotation);
    }

    /** {@code Class.method}, as in meters and logs. */
    public String name() {
        return (owner.isAnonymousClass() ? ClassUtils.getShortName(owner) : owner.getSimpleName()) + "."
                + method.getName();
    }

    /** The full name with the parameter types, as in messages. */
    public String place() {
        return owner.getName() + "." + method.getName()
                + Stream.of(method.getParameterTypes())
                        .map(Class::getSimpleName)
                        .collect(Collectors.joining(", ", "(", ")"));
    }

    /** The return type, with the owner's type arguments filled in. */
    public ResolvableType returnType() {
        return ResolvableType.forMethodReturnType(method, owner);
    }

    /** The parameter types, with the owner's type arguments filled in. */
    public List<ResolvableType> parameterTypes() {
        return parameterTypes(method);
    }

    /** The type of the value that an attempt comes to: for a future or a publisher, the type of what it holds. */
    public ResolvableType resultType() {
        if (KotlinDetector.isSuspendingFunction(method)) {
            return parameterTypes().get(method.getParameterCount() - 1).getGeneric(0);
        }
        return isAsynchronous() ? returnType().getGeneric(0) : returnType();
    }

    List<ResolvableType> parameterTypes(Method of) {
        return IntStream.range(0, of.getParameterCount())
                .mapToObj(i -> ResolvableType.forMethodParameter(of, i, owner))
                .toList();
    }

    /** Whether the method returns nothing. */
    public boolean isVoid() {
        return method.getReturnType() == void.class;
    }

    boolean returnsStage() {
        return returnType().toClass() == CompletionStage.class || returnType().toClass() == CompletableFuture.class;
    }

    /** Whether the method returns before its work is done. */
    boolean isAsynchronous() {
        Class<?> type = returnType().toClass();
        return KotlinDetector.isSuspendingFunction(method)
                || extendsAsynchronousType(type)
                // The registry loads hundreds of classes, so it is asked only about what can be subscribed to.
                || (ClassUtils.hasAtLeastOneMethodWithName(type, "subscribe")
                        && ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null);
    }

    private static boolean extendsAsynchronousType(@Nullable Class<?> type) {
        return type != null
                && (ASYNCHRONOUS.contains(type.getName())
                        || extendsAsynchronousType(type.getSuperclass())
                        || Stream.of(type.getInterfaces()).anyMatch(AnnotatedMethod::extendsAsynchronousType));
    }

    Policies.Overrides overrides() {
        Map<String, String> keys = new HashMap<>(Map.of(
                "retry-on",
                names(annotation.retryOn()),
                "abort-on",
                names(annotation.abortOn()),
                "max-attempts",
                annotation.maxAttempts() == Integer.MIN_VALUE ? "" : String.valueOf(annotation.maxAttempts()),
                "idempotent",
                annotation.idempotent() == Idempotent.AUTO
                        ? ""
                        : annotation.idempotent().name().toLowerCase(Locale.ROOT)));
        keys.putAll(Map.of(
                "retry-only-on",
                names(annotation.retryOnlyOn()),
                "fallback-on",
                names(annotation.fallbackOn()),
                "backoff.delay",
                annotation.delay(),
                "backoff.max-delay",
                annotation.maxDelay(),
                "timeout",
                annotation.timeout()));
        if (!Double.isNaN(annotation.multiplier())) {
            keys.putAll(Map.of(
                    "backoff.multiplier", String.valueOf(annotation.multiplier()), "backoff.type", "exponential"));
        }
        keys.values().removeIf(String::isEmpty);
        return new Policies.Overrides("@TransientRetry on " + place(), keys);
    }

    private static String names(Class<?>[] types) {
        return Stream.of(types).map(Class::getName).collect(Collectors.joining(","));
    }
}
