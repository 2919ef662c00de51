package dev.transientretry.spring.durable.boot;

import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.durable.format.ArgumentFormat;
import dev.transientretry.spring.durable.store.Schema;
import dev.transientretry.spring.durable.store.Storage;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Lets a native image write and read the arguments of durable methods. Any {@code void} annotated method counts, since
 * a policy can become durable after the image is built.
 */
final class StoredTypeHints implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> owner = bean.getBeanClass();
        if (!bean.getBeanFactory().containsBean(Storage.DATABASE_BEAN)) {
            return null;
        }
        List<Method> methods = Stream.of(
                        ReflectionUtils.getUniqueDeclaredMethods(owner, ReflectionUtils.USER_DECLARED_METHODS))
                .filter(method -> method.getReturnType() == void.class)
                .filter(method -> AnnotatedElementUtils.hasAnnotation(method, TransientRetry.class)
                        || (Modifier.isPublic(method.getModifiers())
                                && AnnotatedElementUtils.hasAnnotation(owner, TransientRetry.class)))
                .toList();
        return methods.isEmpty()
                ? null
                : (generation, code) -> register(generation.getRuntimeHints().reflection(), owner, methods);
    }

    private static void register(ReflectionHints hints, Class<?> owner, List<Method> methods) {
        ArgumentFormat format = new ArgumentFormat(0);
        for (Method method : methods) {

            IntStream.range(0, method.getParameterCount())
                    .mapToObj(i -> ResolvableType.forMethodParameter(method, i, owner))
                    .flatMap(type -> format.classesIn(type).stream())
                    .forEach(type -> register(hints, type));
        }
    }

    /** Spring's hints for binding follow getters and setters, where stored arguments follow fields. */
    private static void register(ReflectionHints hints, Class<?> type) {
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints, type);
        if (!type.getName().startsWith("java.")) {
            ReflectionUtils.doWithFields(type, hints::registerField, field -> !Modifier.isStatic(field.getModifiers()));
        }
    }

    /** The script that creates the table. */
    static final class Script implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern(Schema.SCRIPTS + "*.sql");
        }
    }
}
