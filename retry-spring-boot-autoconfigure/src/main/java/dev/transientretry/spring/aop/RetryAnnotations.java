package dev.transientretry.spring.aop;

import dev.transientretry.spring.TransientRetry;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the annotation that governs a method. It caches by class, never by instance. Thread-safe. */
final class RetryAnnotations {

    /** Not all of org.springframework is the framework: its sample applications live there too. */
    private static final Pattern FRAMEWORKS = Pattern.compile(
            "java\\.|org\\.springframework\\.(aop|beans|boot|context|core|data|http|jdbc|orm|security|transaction|web)\\.");

    private final Map<Class<?>, Boolean> mentioning = new ConcurrentHashMap<>();
    private final Map<Class<?>, List<AnnotatedMethod>> annotated = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> carrying = new ConcurrentHashMap<>();

    /** Whether the annotation is anywhere in the type's hierarchy. Every bean class is asked, so this is kept cheap. */
    boolean mentions(@Nullable Class<?> type) {
        if (type == null || FRAMEWORKS.matcher(type.getName()).lookingAt()) {
            return false;
        }
        Boolean known = mentioning.get(type);
        if (known == null) {
            known = declares(type)
                    || mentions(type.getSuperclass())
                    || Stream.of(type.getInterfaces()).anyMatch(this::mentions);
            mentioning.put(type, known);
        }
        return known;
    }

    /** The annotated methods of a class. */
    List<AnnotatedMethod> in(Class<?> targetClass) {
        return !mentions(targetClass)
                ? List.of()
                : annotated.computeIfAbsent(
                        targetClass,
                        type -> methods(type).stream()
                                .map(method -> find(method, type))
                                .filter(Objects::nonNull)
                                .toList());
    }

    /** The method as the target class has it; null if no annotation governs it. */
    @Nullable
    AnnotatedMethod find(Method method, Class<?> targetClass) {
        Method specific = specific(method, targetClass);
        TransientRetry annotation = mostSpecific(specific, targetClass);
        return annotation == null ? null : AnnotatedMethod.of(specific, targetClass, annotation);
    }

    /** The annotation on the method, or else on a type. */
    private static @Nullable TransientRetry mostSpecific(Method specific, Class<?> targetClass) {
        // A class may implement an annotated interface with a method that it inherits from a class that does not.
        Stream<Method> implemented = ClassUtils.getAllInterfacesForClassAsSet(targetClass).stream()
                .flatMap(type -> declarations(type, specific, targetClass));
        Optional<TransientRetry> own = Stream.concat(Stream.of(specific), implemented)
                .map(each -> AnnotatedElementUtils.findMergedAnnotation(each, TransientRetry.class))
                .filter(Objects::nonNull)
                .findFirst();
        if (own.isPresent()) {
            return own.get();
        }
        if (!Modifier.isPublic(specific.getModifiers())
                || Modifier.isStatic(specific.getModifiers())
                || ClassUtils.hasMethod(Object.class, specific.getName(), specific.getParameterTypes())) {
            return null;
        }
        return MergedAnnotations.from(ClassUtils.getUserClass(targetClass), SearchStrategy.TYPE_HIERARCHY).stream(
                        TransientRetry.class)
                .filter(found -> found.getSource() instanceof Class<?> source && covers(source, specific, targetClass))
                .findFirst()
                .map(MergedAnnotation::synthesize)
                .filter(annotation -> !annotation.fallback().equals(Fallbacks.sourceName(specific)))
                .orElse(null);
    }

    /** The method that a call runs. For a JDK proxy, which has no code of its own, it is the interface's method. */
    static Method specific(Method method, Class<?> targetClass) {
        if (Proxy.isProxyClass(targetClass)) {
            return Stream.of(targetClass.getInterfaces())
                    .map(type -> ClassUtils.getMethodIfAvailable(type, method.getName(), method.getParameterTypes()))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .map(BridgeMethodResolver::findBridgedMethod)
                    .orElse(method);
        }
        return AopUtils.getMostSpecificMethod(method, targetClass);
    }

    /** The methods of a class and of all that it inherits from, each once, private ones too. */
    static List<Method> methods(Class<?> targetClass) {
        Stream<Method> declared = Proxy.isProxyClass(targetClass) || targetClass.isInterface()
                ? Stream.of(targetClass.getMethods())
                : Stream.concat(
                        Stream.of(ReflectionUtils.getUniqueDeclaredMethods(ClassUtils.getUserClass(targetClass))),
                        Stream.of(targetClass.getMethods()));
        return declared.filter(ReflectionUtils.USER_DECLARED_METHODS::matches)
                .map(method -> specific(method, targetClass))
                .distinct()
                .toList();
    }

    /** The methods of an interface that the target class implements with this one. */
    static Stream<Method> declarations(Class<?> anInterface, Method specific, Class<?> targetClass) {
        return Stream.of(anInterface.getMethods())
                .filter(each -> each.getName().equals(specific.getName())
                        && specific(each, targetClass).equals(specific));
    }

    /** An interface's annotation is for the interface's methods, not for all that its implementation adds. */
    private static boolean covers(Class<?> source, Method specific, Class<?> targetClass) {
        if (source.isInterface()) {
            return declarations(source, specific, targetClass).findAny().isPresent();
        }
        return !specific.getDeclaringClass().getName().matches("org\\.springframework\\.(aop|cglib)\\..*");
    }

    private boolean declares(Class<?> type) {
        try {
            if (carries(type)) {
                return true;
            }
            for (Method method : type.getDeclaredMethods()) {
                if (carries(method)) {
                    return true;
                }
            }
            return false;
        } catch (NoClassDefFoundError optionalDependency) {
            // Spring could not proxy such a class either.
            return false;
        }
    }

    private boolean carries(AnnotatedElement element) {
        for (Annotation annotation : element.getDeclaredAnnotations()) {
            if (carrying.computeIfAbsent(annotation.annotationType(), RetryAnnotations::isOrCarriesOurs)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isOrCarriesOurs(Class<?> annotationType) {
        return annotationType == TransientRetry.class
                || MergedAnnotations.from(annotationType).isPresent(TransientRetry.class);
    }
}
