package dev.transientretry.storefront;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.site.RetryConfigAutoConfiguration;
import dev.transientretry.spring.site.SiteRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.YamlPropertiesFactoryBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.ConfigDataApplicationContextInitializer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;

/** The sample's application.yml, as other people would save and type it. */
class ConfigurationSpellingTest {

    private static final ClassPathResource ORIGINAL = new ClassPathResource("application.yml");

    @TempDir
    Path folder;

    static Stream<Named<UnaryOperator<String>>> spellings() {
        List<Named<UnaryOperator<String>>> each = List.of(
                named("camelCase keys", yaml -> replace(yaml, "-(\\w)(?=[\\w-]*:)", key -> upper(key.group(1)))),
                named(
                        "upper-case values",
                        yaml -> replace(
                                yaml,
                                "\\b(random|drop-oldest|true|5xx|\\d+m?s)\\b",
                                value -> upper(value.group()).replace('-', '_'))),
                named(
                        "ISO durations",
                        yaml -> replace(
                                yaml,
                                "(?i)\\b\\d+m?s\\b",
                                value -> org.springframework.boot.convert.DurationStyle.detectAndParse(value.group())
                                        .toString())),
                named("comma lists", yaml -> replace(yaml, "\\[(.*)]", list -> list.group(1))),
                named("CRLF", yaml -> yaml.replace("\n", "\r\n")),
                named("a byte order mark", yaml -> "\uFEFF" + yaml));
        UnaryOperator<String> all = yaml -> {
            for (Named<UnaryOperator<String>> spelling : each) {
                yaml = spelling.getPayload().apply(yaml);
            }
            return yaml;
        };
        return Stream.concat(each.stream(), Stream.of(named("all of them", all)));
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void anotherSpellingGivesTheSamePolicies(UnaryOperator<String> spelling) throws IOException {
        String respelled = spelling.apply(original());

        assertThat(respelled).isNotEqualTo(original());
        assertThat(policies("application.yml", respelled)).isEqualTo(policies("application.yml", original()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", " \n"})
    void aPropertiesFileGivesTheSamePolicies(String lineEnd) throws IOException {
        YamlPropertiesFactoryBean yaml = new YamlPropertiesFactoryBean();
        yaml.setResources(ORIGINAL);
        String properties = yaml.getObject().entrySet().stream()
                .map(entry -> entry.getKey() + " = " + entry.getValue() + lineEnd)
                .sorted()
                .collect(Collectors.joining());

        assertThat(policies("application.properties", properties)).isEqualTo(policies("application.yml", original()));
    }

    @ParameterizedTest
    @CsvSource({
        "max-attempts: 3,max-attempts: 2",
        "timeout: 5s,timeout: 6s",
        "10ms,11ms",
        "max-delay: 5s,max-delay: 6s",
        "5xx,503",
        "reserve: 100,reserve: 99",
        "drop-oldest,reject"
    })
    void theComparisonNoticesAChangedValue(String from, String to) throws IOException {
        assertThat(policies("application.yml", original().replace(from, to)))
                .isNotEqualTo(policies("application.yml", original()));
    }

    private Map<String, List<?>> policies(String file, String text) throws IOException {
        Map<String, List<?>> policies = new TreeMap<>();
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(RetryConfigAutoConfiguration.class))
                .withPropertyValues("spring.config.location="
                        + Files.writeString(folder.resolve(file), text).toUri())
                .withInitializer(new ConfigDataApplicationContextInitializer())
                .run(context -> context.getBean(SiteRegistry.class)
                        .policies()
                        .all()
                        .forEach((name, policy) -> policies.put(name, describe(policy))));
        assertThat(policies).containsKeys("inventory", "telemetry");
        return policies;
    }

    private static List<?> describe(EffectivePolicy effective) {
        RetryPolicy policy = effective.policy();
        RetryPolicy steady = policy.toBuilder().random(new Random(1)).build();
        return Arrays.asList(
                policy.name(),
                policy.maxAttempts(),
                policy.timeout(),
                policy.maxRetryAfter(),
                policy.retryOnStatus(),
                policy.idempotent(),
                policy.budget(),
                policy.immediateFirstRetry(),
                IntStream.rangeClosed(1, 12).mapToObj(steady::waitBefore).toList(),
                effective.durable());
    }

    private static String original() throws IOException {
        return ORIGINAL.getContentAsString(StandardCharsets.UTF_8).replace("\r\n", "\n");
    }

    private static String replace(String text, String regex, Function<MatchResult, String> replacement) {
        return Pattern.compile(regex).matcher(text).replaceAll(replacement);
    }

    private static String upper(String text) {
        return text.toUpperCase(Locale.ROOT);
    }
}
