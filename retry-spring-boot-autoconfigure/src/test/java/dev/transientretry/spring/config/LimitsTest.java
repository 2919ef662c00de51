package dev.transientretry.spring.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.spring.Apps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.mistakes.RetryConfigurationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LimitsTest {

    private static void assertRefused(String words, String... properties) {
        Apps.real()
                .withPropertyValues(properties)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(RetryConfigurationException.class)
                        .hasMessageContaining(words));
    }

    private static String[] chain(int length) {
        return IntStream.range(0, length)
                .mapToObj(i -> "transient-retry.policies.p" + i + ".extends=" + (i == 0 ? "agent" : "p" + (i - 1)))
                .toArray(String[]::new);
    }

    @Test
    void aNameWithDotsIsToldToUseBracketsWhichWork() {
        assertRefused("\"[api.example.org]\"", "transient-retry.policies.api.example.org.max-attempts=7");
        Apps.real()
                .withInitializer(
                        Apps.yaml("transient-retry: { policies: { \"[api.example.org]\": { max-attempts: 7 } } }"))
                .run(context -> assertThat(context.getBean(Retriers.class)
                                .get("api.example.org")
                                .policy()
                                .maxAttempts())
                        .isEqualTo(7));
    }

    @Test
    void anUnsetPlaceholderIsNoMistakeWhereItIsOverridden() {
        Apps.real()
                .withInitializer(Apps.yaml("transient-retry.defaults.max-attempts: ${UNSET}"))
                .withPropertyValues("transient-retry.defaults.max-attempts=7")
                .run(context -> assertThat(context.getBean(Retriers.class)
                                .get("default")
                                .policy()
                                .maxAttempts())
                        .isEqualTo(7));
    }

    @Test
    void aConditionThatIsTooLongOrTooDeepIsInTheReport() {
        assertRefused(
                "retry-on-result", "transient-retry.defaults.retry-on-result=status == '" + "x".repeat(10_000) + "'");
        assertRefused("retry-on-result", "transient-retry.defaults.retry-on-result=" + "(".repeat(9_000));
    }

    @Test
    void chainsAndPoliciesHaveLimits() {
        Apps.real()
                .withPropertyValues(chain(19))
                .run(context -> assertThat(context).hasNotFailed());
        assertRefused("a chain of more than 20", chain(20));
        assertRefused("more than 1000 policies", chain(5000));
    }
}
