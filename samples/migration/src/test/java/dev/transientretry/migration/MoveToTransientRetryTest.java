package dev.transientretry.migration;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openrewrite.ExecutionContext;
import org.openrewrite.InMemoryExecutionContext;
import org.openrewrite.Parser;
import org.openrewrite.Result;
import org.openrewrite.SourceFile;
import org.openrewrite.internal.InMemoryLargeSourceSet;
import org.openrewrite.java.JavaParser;
import org.openrewrite.text.PlainTextParser;
import org.openrewrite.xml.XmlParser;

/** The recipe on single files. The applications in {@code apps} show that behaviour is kept. */
class MoveToTransientRetryTest {

    private static final String SHOP = "src/main/java/Shop.java";
    private static final String YAML = "src/main/resources/application.yml";
    private static final String REPORT = "transient-retry-migration.md";
    private static final String SPRING_RETRY = "import org.springframework.retry.annotation.*;\n";
    private static final String SPRING =
            "import org.springframework.resilience.annotation.Retryable;\nimport java.util.concurrent.TimeUnit;\n";
    private static final String RESILIENCE4J = "import io.github.resilience4j.retry.annotation.Retry;\n";

    /** The files after the recipe. A second run must change nothing. */
    private static Map<String, String> migrate(String imports, String members, String... others) {
        Map<String, String> files = new HashMap<>(Map.of(
                SHOP,
                "import java.io.IOException;\n" + imports + "\nclass Shop {\n    static final long SLOW = 5 * 1000;\n\n"
                        + members.indent(4) + "}\n"));
        IntStream.range(0, others.length / 2).forEach(i -> files.put(others[2 * i], others[2 * i + 1]));
        files.putAll(changes(files));
        assertThat(changes(files)).isEmpty();
        return files;
    }

    private static Map<String, String> changes(Map<String, String> files) {
        ExecutionContext context = new InMemoryExecutionContext(failure -> {
            throw new AssertionError(failure);
        });
        List<Parser.Input> sources = new ArrayList<>();
        List<SourceFile> parsed = new ArrayList<>();
        files.forEach((name, text) -> {
            if (name.endsWith(".java")) {
                sources.add(Parser.Input.fromString(Path.of(name), text));
            } else {
                Parser parser = name.endsWith(".xml") ? new XmlParser() : new PlainTextParser();
                parser.parse(context, text).forEach(file -> parsed.add(file.withSourcePath(Path.of(name))));
            }
        });
        JavaParser.fromJavaVersion()
                .classpath("spring-retry", "spring-context", "spring-core", "spring-web", "resilience4j-annotations")
                .build()
                .parseInputs(sources, null, context)
                .forEach(parsed::add);
        return new MoveToTransientRetry()
                .run(new InMemoryLargeSourceSet(parsed), context).getChangeset().getAllResults().stream()
                        .map(Result::getAfter)
                        .collect(Collectors.toMap(file -> file.getSourcePath().toString(), SourceFile::printAll));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                                                                      | maxAttempts = 3, delay = "1000ms", retryOnlyOn = Exception.class)
backoff = @Backoff(delay = 60_000, multiplier = 5)                    | delay = "30s", multiplier = 5, maxDelay = "30s",
backoff = @Backoff(value = SLOW, multiplier = 2, maxDelay = 9000)     | delay = SLOW + "ms", multiplier = 2, maxDelay = "9000ms",
backoff = @Backoff(delayExpression = "#{${shop.delay:20}}")           | delay = "${shop.delay:20}ms",
retryFor = IOException.class, noRetryFor = Exception.class            | retryOnlyOn = IOException.class)
exclude = {IllegalStateException.class, IllegalArgumentException.class} | retryOnlyOn = Exception.class, abortOn = {IllegalStateException.class, IllegalArgumentException.class})
""")
    void springRetrysUnstatedDefaultsAreWrittenOut(@Nullable String attributes, String expected) {
        assertThat(migrate(SPRING_RETRY, "@Retryable(" + Objects.toString(attributes, "") + ")\nvoid buy() {}")
                        .get(SHOP))
                .containsIgnoringWhitespaces(expected)
                .doesNotContain("springframework.retry");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                                                       | maxAttempts = 4, delay = "1000ms", retryOnlyOn = Exception.class)
maxRetries = 1, delay = 2, timeUnit = TimeUnit.SECONDS | maxAttempts = 2, delay = "2s",
delayString = "${bare}", timeoutString = "${whole}"    | delay = "${bare}ms", timeout = "${whole}",
""")
    void springCountsRetriesAndHasAUnitOfItsOwn(@Nullable String attributes, String expected) {
        assertThat(migrate(
                                SPRING,
                                "@Retryable(" + Objects.toString(attributes, "") + ")\nvoid buy() {}",
                                YAML,
                                "bare: 20\nwhole: 2s\n")
                        .get(SHOP))
                .containsIgnoringWhitespaces(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
@Retryable(stateful = true) void buy() {}                       | nothing like its stateful
@Retryable(maxAttemptsExpression = "#{@a.b()}") void buy() {}   | is an expression
@Retryable private void buy() {}                                | it has never been retried
""")
    void whatCannotBeConvertedStaysWithACommentAndKeepsItsLibrary(String method, String why) {
        String pom =
                "<project>\n  <dependencies>\n    <dependency><artifactId>spring-retry</artifactId></dependency>\n  </dependencies>\n</project>\n";
        Map<String, String> files = migrate(
                SPRING_RETRY,
                method + "\n\n@Retryable\nvoid sell() {}\n\n@EnableRetry\nstatic class Setup {}",
                "pom.xml",
                pom);

        assertThat(files.get(SHOP))
                .contains("// TODO Transient Retry: Not converted", why, method, "@EnableRetry", "@TransientRetry");
        assertThat(files.get(REPORT)).contains("1 of 2", "`Shop.buy`", why);
        assertThat(files.get("pom.xml")).contains("spring-retry", "retry-spring-boot-starter");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
@Retryable static class A { @Retryable(stateful = true) void buy() {} }
@Retryable(stateful = true) static class A { @Retryable void buy() {} }
interface A { @Retryable(stateful = true) void buy(); } static class B implements A { @Retryable public void buy() {} }
@Retryable @io.github.resilience4j.retry.annotation.Retry(name = "a") void buy() {}
""")
    void annotationsThatReachOneMethodAreConvertedTogetherOrNotAtAll(String members) {
        Map<String, String> files = migrate(SPRING_RETRY, members);

        assertThat(files.get(SHOP)).contains("would multiply").doesNotContain("@TransientRetry(");
        assertThat(files.get(REPORT)).contains("0 of 2");
        assertThat(files).doesNotContainKey(YAML);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
CircuitBreaker |
Patient        | @Retryable(maxAttempts = 9) @interface Patient {}
""")
    void anAnnotationThatStandsForThePeersStaysAndKeepsItsFallback(String name, @Nullable String declaration) {
        Map<String, String> files = migrate(SPRING_RETRY, """
@%s
void buy() {}

@Retryable
void sell() {}

@Recover
void spare(Exception failure) {}

%s""".formatted(name, Objects.toString(declaration, "")));

        assertThat(files.get(SHOP))
                .contains("@Recover", "it comes through @" + name)
                .containsOnlyOnce("@TransientRetry");
    }

    @Test
    void aSubtypeOfWhatIsNotRecoverableIsThrownAlthoughAMethodTakesIt() {
        Map<String, String> files = migrate(SPRING_RETRY, """
@Retryable(notRecoverable = IOException.class)
void buy() {}

@Recover
void any(Exception failure) {}

@Recover
void ended(java.io.EOFException failure) {}""");

        assertThat(files.get(SHOP)).contains("any(failure);", "throw failure;").doesNotContain("ended(failure);");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
class Other implements org.springframework.retry.RetryListener {}                                                   | listener is no longer told
@org.springframework.retry.annotation.EnableRetry(order = 1) class Other {}                                         | transient-retry.order
package app; @SpringBootApplication class Other {} @interface SpringBootApplication {}                              | may never have been retried
""")
    void whatAnotherFileDoesToASiteIsPointedOut(String other, String remark) {
        Map<String, String> files =
                migrate(SPRING_RETRY, "@Retryable\nvoid buy() {}", "src/main/java/Other.java", other);

        assertThat(files.get(SHOP)).contains("@TransientRetry", remark);
        assertThat(files.get(REPORT)).contains(remark);
    }

    @Test
    void aSiteStaysIfAHelperReadsItsContext() {
        String helper = """
class Tries {
    static int made() { return org.springframework.retry.support.RetrySynchronizationManager.getContext().getRetryCount(); }
}""";
        Map<String, String> files = migrate(
                SPRING_RETRY,
                "@Retryable\nvoid buy() { Tries.made(); }\n\n@Retryable\nvoid sell() {}",
                "src/main/java/Tries.java",
                helper);

        assertThat(files.get(REPORT)).contains("1 of 2", "`Shop.buy`", "RetrySynchronizationManager;");
    }

    @ParameterizedTest
    @CsvSource({"retry.retryAspectOrder: 1, 1", "retry.retry-aspect-order: -5, -5", "other: 1, 2147483642"})
    void theRetryKeepsItsPlaceAmongResilience4jsAspects(String setting, String order) {
        Map<String, String> files = migrate(
                RESILIENCE4J,
                "@Retry(name = \"a\")\n@io.github.resilience4j.bulkhead.annotation.Bulkhead(name = \"a\")\nvoid buy() {}",
                YAML,
                "resilience4j." + setting + "\n");

        assertThat(files.get(YAML)).contains("transient-retry.order: " + order + "\n");
    }

    @Test
    void anEffectThatWillNoLongerBeRepeatedIsPointedOut() {
        Map<String, String> files = migrate(SPRING_RETRY, """
@Retryable
void buy() { charge(); }

@Retryable
void look() { org.springframework.web.client.RestClient.create().get().retrieve(); }

void charge() { org.springframework.web.client.RestClient.create().post().retrieve(); }""");

        assertThat(files.get(SHOP)).containsOnlyOnce("It reaches RestClient.post");
        assertThat(files.get(REPORT)).contains("`Shop.buy`").doesNotContain("`Shop.look`");
    }

    @Test
    void commentsAndTheRestOfTheFileSurvive() {
        String untouched = "void   odd( int a ){ /* as it was */ }";
        Map<String, String> files = migrate(
                SPRING_RETRY,
                "/** Buys. */\n// before\n@Retryable(\n    // inside\n    maxAttempts = 2)\nvoid buy() {} // after\n\n"
                        + untouched,
                YAML,
                "# head\nshop:   {a: 1}  # tail\n");

        assertThat(files.get(SHOP))
                .containsSubsequence(
                        "/** Buys. */", "// before", "// inside", "@TransientRetry", "// after", untouched);
        assertThat(files.get(YAML)).startsWith("# head\nshop:   {a: 1}  # tail\n");
    }

    @Test
    void aProfileOfResilience4jStillOverridesOnlyItsOwnKeys() {
        Map<String, String> files = migrate(
                RESILIENCE4J,
                "@Retry(name = \"rates\")\nvoid buy() {}",
                YAML,
                """
resilience4j:
  circuitbreaker.instances.rates.sliding-window-size: 2
  retry:
    instances:
      rates:
        # The bank is slow.
        waitDuration: 200
---
spring.config.activate.on-profile: test
resilience4j.retry.instances.rates.max-attempts: 1
""",
                "src/main/resources/application-eu.properties",
                "a=b\nresilience4j.retry.instances.rates.ignore-exceptions[0]=x.One\nresilience4j.retry.instances.rates.ignore-exceptions[1]=x.Two\n");

        assertThat(files.get(YAML))
                .startsWith(
                        "resilience4j:\n  circuitbreaker.instances.rates.sliding-window-size: 2\n# The bank is slow.\n")
                .contains("transient-retry.policies.rates:\n  extends: resilience4j\n  backoff.delay: 200ms\n")
                .endsWith(
                        "---\nspring.config.activate.on-profile: test\n\ntransient-retry.policies.rates:\n  max-attempts: 1\n");
        assertThat(files.get("src/main/resources/application-eu.properties"))
                .isEqualTo("a=b\n\ntransient-retry.policies.rates.abort-on=x.One,x.Two\n");
    }

    @Test
    void anInstanceWithAPredicateStaysWithItsSettings() {
        String settings = "resilience4j.retry.configs.default.result-predicate: x.Empty\n";
        Map<String, String> files = migrate(RESILIENCE4J, "@Retry(name = \"rates\")\nvoid buy() {}", YAML, settings);

        assertThat(files.get(SHOP)).contains("Not converted", "x.Empty", "@Retry(");
        assertThat(files.get(YAML)).isEqualTo(settings);
    }
}
