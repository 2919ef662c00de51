package dev.transientretry.spring.durable.admission;

import dev.transientretry.Idempotent;
import dev.transientretry.spring.aop.AnnotatedMethod;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.durable.format.Codecs;
import dev.transientretry.spring.durable.format.RoundTrip;
import dev.transientretry.spring.durable.store.Storage;
import dev.transientretry.spring.mistakes.Mistakes;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/** What a method and its bean must be like for a stored call to be replayed rightly. */
final class DurableChecks {

    private static final Set<String> SCOPES_OF_A_CALLER = Set.of("request", "session", "websocket");

    private final ConfigurableListableBeanFactory beans;
    private final Storage storage;
    private final Codecs codecs;

    DurableChecks(ConfigurableListableBeanFactory beans, Storage storage, Codecs codecs) {
        this.beans = beans;
        this.storage = storage;
        this.codecs = codecs;
    }

    /** Reports what is wrong. If nothing is, the table is open afterwards. */
    void check(AnnotatedMethod method, EffectivePolicy effective, Mistakes report) {
        Mistakes mistakes = new Mistakes();
        String policy = effective.policy().name();
        if (!method.isVoid()) {
            mistakes.add(
                    method.place(),
                    "its policy " + policy
                            + " is durable, but it is not void, and a stored call has no result to return",
                    "Make it void, or give it a policy that is not durable.");
        } else {
            method.parameterTypes().forEach(type -> checkParameter(method, type, mistakes));
        }
        if (effective.policy().idempotent() != Idempotent.TRUE) {
            mistakes.add(
                    method.place(),
                    "its policy " + policy
                            + " is durable but not declared idempotent, and a crash can make a stored call run twice",
                    "Make it safe to repeat, for instance with RetryContext.current().idempotencyKey(), and set idempotent: true.");
        }
        if (Modifier.isStatic(method.method().getModifiers())) {
            mistakes.add(method.place(), "it is durable and static, so a replay has no bean to call", "Remove static.");
        }
        List<String> names = List.of(beans.getBeanNamesForType(method.owner(), true, false));
        checkScopes(method, names, mistakes);
        if (mistakes.isEmpty()) {
            storage.open(mistakes);
        } else {
            storage.dataSourceName(mistakes);
        }
        if (mistakes.isEmpty()) {
            // So that the gauges are there, at zero, before the first call is stored.
            storage.backlog().of(policy);
            names.forEach(storage::outlive);
        }
        report.addAll(mistakes);
    }

    private void checkParameter(AnnotatedMethod method, ResolvableType type, Mistakes mistakes) {
        for (RoundTrip.Obstacle obstacle : codecs.format().obstacles(type)) {
            mistakes.add(method.place(), "a parameter cannot be stored: " + obstacle.problem(), obstacle.remedy());
        }
    }

    private void checkScopes(AnnotatedMethod method, List<String> names, Mistakes mistakes) {
        List<String> scoped = names.stream()
                .filter(name -> beans.containsBeanDefinition(name)
                        && !beans.getMergedBeanDefinition(name).isSingleton())
                .toList();
        for (String name : scoped) {
            String scope = String.valueOf(beans.getMergedBeanDefinition(name).getScope());
            if (SCOPES_OF_A_CALLER.contains(scope)) {
                mistakes.add(
                        method.place(),
                        "it is durable, but its bean has the scope " + scope + ", which a replay runs outside of",
                        "Move the method to a singleton bean.");
            }
        }
        if (scoped.size() > 1) {
            mistakes.add(
                    method.place(),
                    "it is durable, but a stored call could not tell its beans apart: " + String.join(", ", scoped),
                    "Make them singletons.");
        }
    }
}
