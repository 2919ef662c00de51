package dev.transientretry.spring.aop;

import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.config.PolicyProperties;
import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.config.TransientRetryProperties;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Tells ahead-of-time processing what is reached by reflection: methods, fallbacks, exceptions and results. */
final class RetryHints implements BeanFactoryInitializationAotProcessor {

    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        RetryAnnotations annotations = new RetryAnnotations();
        List<AnnotatedMethod> methods = Stream.of(beans.getBeanDefinitionNames())
                .map(name -> beans.getType(name, false))
                .filter(Objects::nonNull)
                .flatMap(type -> annotations.in(type).stream())
                .toList();
        TransientRetryProperties properties =
                Settings.read(beans.getBean(Environment.class)).properties();
        return (generation, code) -> {
            ReflectionHints hints = generation.getRuntimeHints().reflection();

            new BindingReflectionHintsRegistrar().registerReflectionHints(hints, TransientRetryProperties.class);
            Stream.of(
                            properties.each(PolicyProperties::retryOn),
                            properties.each(PolicyProperties::retryOnlyOn),
                            properties.each(PolicyProperties::fallbackOn),
                            properties.each(PolicyProperties::abortOn))
                    .flatMap(lists -> lists)
                    .flatMap(List::stream)
                    .filter(StringUtils::hasText)
                    .forEach(name -> hints.registerTypeIfPresent(beans.getBeanClassLoader(), name));
            boolean conditions =
                    properties.each(PolicyProperties::retryOnResult).findAny().isPresent();
            methods.forEach(method -> register(method, conditions, hints));
        };
    }

    private static void register(AnnotatedMethod retried, boolean conditions, ReflectionHints hints) {
        hints.registerMethod(retried.method(), ExecutableMode.INVOKE);
        Fallbacks.of(retried, List.of(), new Mistakes())
                .methods()
                .forEach(fallback -> hints.registerMethod(fallback, ExecutableMode.INVOKE));
        TransientRetry annotation = retried.annotation();
        Stream.of(annotation.retryOn(), annotation.retryOnlyOn(), annotation.fallbackOn(), annotation.abortOn())
                .flatMap(Stream::of)
                .forEach(hints::registerType);
        if (conditions) {
            // A condition may call any of the result's methods, and read the properties of what it holds.
            hints.registerType(retried.resultType().toClass(), MemberCategory.INVOKE_PUBLIC_METHODS);
            new BindingReflectionHintsRegistrar()
                    .registerReflectionHints(
                            hints,
                            retried.resultType().getType(),
                            retried.resultType().toClass());
        }
    }
}
