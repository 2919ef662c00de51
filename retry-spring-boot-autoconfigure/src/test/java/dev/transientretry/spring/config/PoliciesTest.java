package dev.transientretry.spring.config;

import static dev.transientretry.spring.Apps.yaml;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Arbiter;
import dev.transientretry.Backoff;
import dev.transientretry.Fault;
import dev.transientretry.FaultClassifier;
import dev.transientretry.Outcome;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.config.condition.ResultCondition;
import dev.transientretry.test.RetryRecorder;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ReflectionUtils;

@ExtendWith(OutputCaptureExtension.class)
class PoliciesTest {

    static ApplicationContextInitializer<ConfigurableApplicationContext> variables(String... pairs) {
        Map<String, Object> map = Stream.of(pairs)
                .collect(Collectors.toMap(pair -> pair.split("=", 2)[0], pair -> pair.split("=", 2)[1]));
        return context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", map));
    }

    static RetryPolicy policy(ApplicationContext context, String name) {
        return context.getBean(Retriers.class).get(name).policy();
    }

    static List<Long> waits(RetryPolicy policy, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(retry -> policy.longestWaitBefore(retry).toMillis())
                .toList();
    }

    static final String FAMILY = """
            transient-retry:
              defaults:
                max-retry-after: 1m
                timeout: 9s
                retry-on: [java.lang.IllegalStateException, java.lang.ArithmeticException]
              policies:
                grand-parent: { max-attempts: 7, backoff: { max-delay: 1s } }
                parent: { extends: grand-parent, backoff: { multiplier: 3 }, retry-on: [java.lang.ClassCastException] }
                child: { extends: parent, backoff: { delay: 50ms }, timeout: none }
                slow: { extends: child, backoff: { delay: 4s }, retry-on: [] }
                capped: { backoff: { max-delay: 100ms } }
                bare:
            """;

    @Test
    void threeLevelsOfExtendsEachKeepTheirField() {
        Apps.real().withInitializer(yaml(FAMILY)).run(context -> {
            RetryPolicy child = policy(context, "child");
            assertThat(waits(child, 4)).containsExactly(50L, 150L, 450L, 1000L);
            assertThat(child.maxAttempts()).isEqualTo(7);
            assertThat(child.maxRetryAfter()).isEqualTo(ofMinutes(1));
            assertThat(child.timeout()).as("none clears").isNull();
            assertThat(child.retryOn()).as("lists replace").containsExactly(ClassCastException.class);
            assertThat(policy(context, "slow").retryOn()).isEmpty();
            assertThat(waits(policy(context, "slow"), 2))
                    .as("a delay raises an inherited cap")
                    .containsOnly(4000L);
            assertThat(waits(policy(context, "capped"), 2)).containsOnly(100L);
            assertThat(policy(context, "bare").timeout()).isEqualTo(ofSeconds(9));
        });
    }

    static Map<String, Object> facts(RetryPolicy policy) {
        Map<String, Object> facts = new HashMap<>(Map.of("waits", waits(policy, 5)));
        for (Method getter : RetryPolicy.class.getDeclaredMethods()) {
            if (Modifier.isPublic(getter.getModifiers())
                    && getter.getParameterCount() == 0
                    && !getter.getName().matches("name|builder|toBuilder")) {
                facts.put(getter.getName(), ReflectionUtils.invokeMethod(getter, policy));
            }
        }
        return facts;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-attempts=2 | maxAttempts
            timeout=1s | timeout
            hard-timeout=1s | hardTimeout
            attempt-timeout=1s | attemptTimeout
            backoff.type=fibonacci | waits jitter
            backoff.delay=1ms | waits
            backoff.multiplier=1.5 | waits
            backoff.offset=1ms | waits
            backoff.max-delay=none | waits
            backoff.jitter=full | jitter
            backoff.immediate-first-retry=true | immediateFirstRetry
            retry-on=java.lang.Exception | retryOn
            abort-on=java.lang.Exception | abortOn
            retry-on-message=busy | retryOnMessage
            retry-on-status=404 | retryOnStatus
            retry-on-result=empty | retryOnResult
            max-retry-after=none | maxRetryAfter
            idempotent=yes | idempotent
            on-give-up=wrap | wrapOnGiveUp
            budget.enabled=false | budget
            budget.ratio=0.5 | budget
            nested=retry | retryNested
            """)
    void overridingOneFieldChangesOnlyThatField(String key, String changed) {
        Apps.real()
                .withInitializer(yaml(FAMILY))
                .withPropertyValues("transient-retry.policies.one.extends=child", "transient-retry.policies.one." + key)
                .run(context -> {
                    Map<String, Object> differences = facts(policy(context, "one"));
                    differences
                            .entrySet()
                            .removeAll(facts(policy(context, "child")).entrySet());
                    assertThat(differences).containsOnlyKeys(changed.split(" "));
                });
    }

    @Test
    void thePresetsHaveTheirShapeAndTheAgentNeverStops() {
        Apps.real()
                .withInitializer(yaml(FAMILY))
                .run(context -> assertThat(
                                Stream.of("interactive", "background", "agent").map(name -> policy(context, name)))
                        .allMatch(
                                preset -> preset.immediateFirstRetry() && preset.maxAttempts() == RetryPolicy.UNLIMITED)
                        .extracting(preset ->
                                preset.longestWaitBefore(99) + " " + preset.timeout() + " " + preset.maxRetryAfter())
                        .containsExactly("PT5S PT25S PT1M", "PT30S PT2M PT1M", "PT5M null PT1H"));
    }

    @Test
    void yamlPropertiesVariablesAndCodeGiveTheSamePolicy() {
        RetryPolicy code = RetryPolicy.builder()
                .maxAttempts(5)
                .backoff(Backoff.incremental(ofMillis(100), ofSeconds(1)))
                .maxDelay(ofSeconds(3))
                .retryOnStatus(429, 503)
                .build();
        Apps.real()
                .withInitializer(yaml("""
                        transient-retry.policies.in-yaml:
                          max-attempts: ${attempts:5}
                          retry-on-status: [429, 503]
                          backoff: { type: incremental, delay: 100ms, step: 1s, max-delay: 3s }
                        transientRetry.policies.asTyped:
                          maxAttempts: " 5 "
                          retry_on_status: 429 , 503,
                          Backoff: { type: INCREMENTAL, delay: 100 MS, step: PT1S, maxDelay: pt3s }
                        """))
                .withInitializer(variables(
                        "TRANSIENT_RETRY_POLICIES_IN_ENV_MAX_ATTEMPTS=5",
                        "TRANSIENTRETRY_POLICIES_INENV_BACKOFF_TYPE=incremental",
                        "TRANSIENT_RETRY_POLICIES_INENV_BACKOFF_DELAY=100ms",
                        "TRANSIENT_RETRY_POLICIES_IN_ENV_BACKOFF_STEP=1s",
                        "TRANSIENTRETRY_POLICIES_INENV_BACKOFF_MAXDELAY=3s",
                        "TRANSIENTRETRY_POLICIES_INENV_RETRYONSTATUS_0_=429",
                        "TRANSIENTRETRY_POLICIES_INENV_RETRYONSTATUS_1=503"))
                .run(context -> assertThat(List.of("in-yaml", "as-typed", "in-env"))
                        .allSatisfy(name -> {
                            assertThat(waits(policy(context, name), 4)).isEqualTo(waits(code, 4));
                            assertThat(policy(context, name))
                                    .usingRecursiveComparison()
                                    .comparingOnlyFields("settings.maxAttempts", "settings.retryOnStatus")
                                    .isEqualTo(code);
                        }));
    }

    @Test
    void aVariableOverridesAFileAndOneThatBindsNothingIsOnlyWarnedAbout(CapturedOutput output) {
        Apps.real()
                .withInitializer(yaml(FAMILY))
                .withInitializer(variables(
                        "TRANSIENT_RETRY_POLICIES_GRAND_PARENT_MAX_ATTEMPTS=2",
                        "TRANSIENT_RETRY_POLICIES_CHILD_HARD_TIMEOUT=3s",
                        "TRANSIENT_RETRY_DEFAULTS_RETRY_ON=java.lang.Exception",
                        "TRANSIENT_RETRY_SERVICE_PORT=8080",
                        "TRANSIENT_RETRY_POLICIES_CHILD_READ_TIMEOUT=1s"))
                .run(context -> {
                    assertThat(policy(context, "child").maxAttempts()).isEqualTo(2);
                    assertThat(policy(context, "child").hardTimeout()).isEqualTo(ofSeconds(3));
                    assertThat(policy(context, "default").retryOn()).containsExactly(Exception.class);
                    assertThat(policy(context, "grandparent").name()).isEqualTo("grand-parent");
                    assertThat(context.getBean(Retriers.class).get("grandparent"))
                            .isSameAs(context.getBean(Retriers.class).get("grand-parent"));
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> policy(context, "chidl"))
                            .withMessageContaining("Did you mean child?");
                });
        assertThat(output)
                .contains(
                        "TRANSIENT_RETRY_SERVICE_PORT (environment variable) matches no key",
                        "CHILD_READ_TIMEOUT (environment variable) matches no key");
    }

    @Test
    void theUsersBeansAreUsedAndANamedClassifierServesOnlyItsPolicy() {
        Apps.virtual()
                .withBean("thrice", Arbiter.class, () -> Arbiter.max(3))
                .withBean("steps", Backoff.class, () -> retry -> ofSeconds(retry * 10L))
                .withBean(
                        "own",
                        FaultClassifier.class,
                        () -> failure -> failure instanceof IllegalStateException ? Fault.notExecuted() : null)
                .withBean(
                        "shared",
                        FaultClassifier.class,
                        () -> failure -> failure instanceof ArithmeticException ? Fault.notExecuted() : null)
                .withInitializer(
                        yaml(
                                "transient-retry.policies.p: { arbiter: thrice, max-attempts: unlimited, classifier: own, backoff.bean: steps }"))
                .run(context -> {
                    for (String name : List.of("p", "default")) {
                        for (RuntimeException failure :
                                List.of(new IllegalStateException(), new ArithmeticException())) {
                            assertThatThrownBy(() -> context.getBean(Retriers.class)
                                            .get(name)
                                            .run(() -> {
                                                throw failure;
                                            }))
                                    .isSameAs(failure);
                        }
                    }
                    RetryRecorder recorder = context.getBean(RetryRecorder.class);
                    recorder.assertWaits("p", ofSeconds(10), ofSeconds(20), ofSeconds(10), ofSeconds(20));
                    assertThat(recorder.outcomes("default")).containsExactly(Outcome.PERMANENT, Outcome.EXHAUSTED);
                });
    }

    enum Status {
        PENDING,
        DONE
    }

    public record Job(Status status, List<String> items) {}

    @Test
    void aConditionReadsRecordsMapsAndEnumsAndANullResultIsNotPending() {
        ResultCondition pending = ResultCondition.parse("status == 'PENDING'");
        assertThat(Stream.of(
                                new Job(Status.PENDING, List.of()),
                                new Job(Status.DONE, List.of()),
                                Map.of("status", "PENDING"),
                                Map.of(),
                                null)
                        .map(pending::test))
                .containsExactly(true, false, true, false, false);
        assertThat(ResultCondition.parse("#{ #root == null or items.isEmpty() }")
                        .test(null))
                .isTrue();
        assertThatThrownBy(() -> ResultCondition.parse("getClass().name == 'x'").test("text"))
                .isInstanceOf(org.springframework.expression.EvaluationException.class);
    }

    @Test
    void theIdeMetadataHasEveryKey() throws IOException {
        String metadata = Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        Keys.POLICY.all().forEach(key -> assertThat(metadata).contains("\"transient-retry.defaults." + key + "\""));
        Keys.GLOBAL.all().forEach(key -> assertThat(metadata).contains("\"transient-retry." + key + "\""));
    }
}
