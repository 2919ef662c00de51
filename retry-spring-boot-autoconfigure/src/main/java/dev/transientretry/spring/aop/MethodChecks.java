package dev.transientretry.spring.aop;

import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.Decision;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.config.condition.ResultCondition;
import dev.transientretry.spring.mistakes.Mistakes;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/** What a method's signature, and its policy, must be like for a retry to be right. */
final class MethodChecks {

    private static final String SPRING_TRANSACTIONAL = "org.springframework.transaction.annotation.Transactional";
    private static final String JAKARTA_TRANSACTIONAL = "jakarta.transaction.Transactional";

    private MethodChecks() {}

    static void checkSignature(AnnotatedMethod retried, boolean hasDriver, Mistakes mistakes) {
        for (ResolvableType parameter : retried.parameterTypes()) {
            Class<?> type = SpentArguments.declaredIn(parameter);
            if (type != null) {
                mistakes.add(
                        retried.place(),
                        "a parameter " + (type == parameter.toClass() ? "of type " : "that holds the type ")
                                + type.getSimpleName()
                                + " can be used only once, so a retry would get what the first attempt left of it",
                        "Take a Supplier, a Resource, a byte[] or a List; or return what you would write.");
            }
        }
        if (isLifecycleCallback(retried)
                && AnnotatedElementUtils.hasAnnotation(retried.method(), TransientRetry.class)) {
            mistakes.add(
                    retried.place(),
                    "Spring calls it on the bean itself, past the proxy, so it would not be retried",
                    "Move the work to a method of another bean, use a Retrier from Retriers, or run it on ApplicationReadyEvent.");
        }
        if (retried.isAsynchronous() && !hasDriver) {
            boolean suspends = KotlinDetector.isSuspendingFunction(retried.method());
            mistakes.add(
                    retried.place(),
                    suspends
                            ? "a suspend function needs Spring's coroutine support"
                            : "the failure of a "
                                    + retried.returnType().toClass().getName() + " cannot be followed",
                    suspends
                            ? "Add kotlinx-coroutines-reactor and kotlin-reflect."
                            : "Return a CompletionStage, a CompletableFuture, a Mono or a Flux.");
        }
    }

    static void checkPolicy(
            AnnotatedMethod retried, EffectivePolicy effective, @Nullable CallStore store, Mistakes mistakes) {
        if (effective.policy().retryOnResult() instanceof ResultCondition condition) {
            if (has(retried, "org.springframework.cache.annotation.Cacheable")) {
                mistakes.add(
                        retried.place(),
                        "it is @Cacheable and has a retry-on-result condition, so a rejected result would be cached and returned to every retry",
                        "Move @Cacheable to a method of another bean that calls this one.");
            }
            // A subclass may have more properties, so only a type that can have none is checked.
            Class<?> result = retried.resultType().toClass();
            condition.rootProperties().stream()
                    .filter(property -> Modifier.isFinal(result.getModifiers())
                            && result != void.class
                            && !ResultCondition.isReadable(result, property))
                    .forEach(property -> mistakes.add(
                            retried.place(),
                            "retry-on-result reads '" + property + "', which " + result.getSimpleName()
                                    + " does not have",
                            "Name a property of the result, and put text in single quotes."));
        }
        if (retried.annotation().fallbackOn().length > 0
                && retried.annotation().fallback().isEmpty()) {
            mistakes.add(
                    retried.place(), "it has fallbackOn, but no fallback", "Name the method that answers in fallback.");
        }
        checkHedging(retried, effective.policy(), mistakes);
        if (effective.durable().enabled() && store == null) {
            mistakes.add(
                    retried.place(),
                    "its policy is durable, but durable retry is not on the class path",
                    "Add com.github.kagkarlsson:db-scheduler, spring-boot-starter-jdbc and spring-boot-starter-jackson; on Spring Boot 3.5, tools.jackson.core:jackson-databind in place of the last.");
        } else if (effective.durable().enabled() && store != null) {
            store.check(retried, effective, mistakes);
        }
    }

    private static void checkHedging(AnnotatedMethod retried, RetryPolicy policy, Mistakes mistakes) {
        String remedy = policy.hedge() != null && retried.returnsStage() && has(retried, Async.class.getName())
                ? "An @Async method has finished its work when it returns its future. Move @Async to a method of another bean that this one calls."
                : Decision.neededToHedge(policy, !retried.isAsynchronous());
        if (remedy != null) {
            mistakes.add(
                    retried.place(),
                    "its policy has hedge.after, but the method cannot be hedged",
                    remedy + " Or remove hedge.after.");
        }
    }

    /** Whether the method begins a transaction of its own, or runs in none, whatever its caller has open. */
    static boolean leavesCallersTransaction(AnnotatedMethod retried) {
        return Stream.of(retried.method(), retried.owner())
                .map(element -> MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY))
                .flatMap(all -> Stream.of(
                        all.get(SPRING_TRANSACTIONAL).getValue("propagation"),
                        all.get(JAKARTA_TRANSACTIONAL).getValue("value")))
                .flatMap(Optional::stream)
                .findFirst()
                .filter(propagation -> Set.of("REQUIRES_NEW", "NOT_SUPPORTED").contains(propagation.toString()))
                .isPresent();
    }

    static boolean isTransactional(Method method) {
        MergedAnnotations own = MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
        return own.isPresent(SPRING_TRANSACTIONAL) || own.isPresent(JAKARTA_TRANSACTIONAL);
    }

    private static boolean isLifecycleCallback(AnnotatedMethod retried) {
        return has(retried, "jakarta.annotation.PostConstruct")
                || has(retried, "jakarta.annotation.PreDestroy")
                || Stream.of(InitializingBean.class, DisposableBean.class)
                        .anyMatch(type ->
                                type.isAssignableFrom(retried.owner()) && ClassUtils.hasMethod(type, retried.method()));
    }

    static boolean has(AnnotatedMethod retried, String annotation) {
        return Stream.of(retried.method(), retried.owner())
                .anyMatch(element -> MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                        .isPresent(annotation));
    }
}
