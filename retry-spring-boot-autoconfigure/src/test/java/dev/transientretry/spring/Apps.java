package dev.transientretry.spring;

import dev.transientretry.RetryContext;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ByteArrayResource;

/** Real Boot contexts with retrying on, for tests. */
public final class Apps {

    @AutoConfigureTransientRetry
    static class Retrying {}

    private Apps() {}

    /** On the real clock. */
    public static ApplicationContextRunner real(Class<?>... beans) {
        ApplicationContextRunner runner = new ApplicationContextRunner().withUserConfiguration(Retrying.class);
        return beans.length == 0 ? runner : runner.withUserConfiguration(beans);
    }

    /** With virtual time and a recorder as beans. */
    public static ApplicationContextRunner virtual(Class<?>... beans) {
        return real(beans).withBean(VirtualTime.class).withBean(RetryRecorder.class);
    }

    /** Adds a YAML document as the source with the lowest precedence. */
    public static ApplicationContextInitializer<ConfigurableApplicationContext> yaml(String document) {
        return context -> {
            try {
                new YamlPropertySourceLoader()
                        .load(
                                "application.yml",
                                new ByteArrayResource(document.getBytes(StandardCharsets.UTF_8), "application.yml"))
                        .forEach(context.getEnvironment().getPropertySources()::addLast);
            } catch (IOException impossible) {
                throw new UncheckedIOException(impossible);
            }
        };
    }

    /** The auto-configurations that would look for a broker or a store, as a value for {@code spring.autoconfigure.exclude}. */
    public static String ofOtherServers() {
        return ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> name.matches(".*\\.(kafka|rabbitmq|artemis|jms|redis|mongodb|mail|grpc)\\..*"))
                .collect(Collectors.joining(","));
    }

    public static RuntimeException refused() {
        return new UncheckedIOException(new ConnectException("refused"));
    }

    /** Fails transiently until this attempt, and then gives its number. */
    public static int succeedOn(int attempt) {
        if (RetryContext.current().attempt() < attempt) {
            throw refused();
        }
        return attempt;
    }
}
