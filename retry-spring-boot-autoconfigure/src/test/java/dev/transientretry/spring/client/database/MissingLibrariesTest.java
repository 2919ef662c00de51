package dev.transientretry.spring.client.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.AutoConfigureTransientRetry;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.VirtualTime;
import java.io.File;
import java.net.ConnectException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/** Starts an application in a class loader of its own, since the readers are loaded once for each. */
class MissingLibrariesTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring-(tx|jdbc|orm|r2dbc)-.*",
                "(spring-(jdbc|orm|r2dbc)|r2dbc|hibernate|jakarta.persistence)-.*",
                "(spring-orm|hibernate|jakarta.persistence|r2dbc)-.*"
            })
    void applicationRetriesWithout(String jars) throws Exception {
        List<URL> kept = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!new File(entry).getName().matches(jars)) {
                kept.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader loader =
                new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(ClassUtils.isPresent("org.springframework.orm.jpa.JpaDialect", loader))
                    .isFalse();
            ClassLoader own = ClassUtils.overrideThreadContextClassLoader(loader);
            try {
                Callable<?> application = (Callable<?>) loader.loadClass(Application.class.getName())
                        .getConstructor()
                        .newInstance();
                assertThat(application.call()).isEqualTo(2);
            } finally {
                Thread.currentThread().setContextClassLoader(own);
            }
        }
    }

    @AutoConfigureTransientRetry
    @Import({VirtualTime.class, Flaky.class})
    public static class Application implements Callable<Integer> {
        @Override
        public Integer call() {
            try (AnnotationConfigApplicationContext context =
                    new AnnotationConfigApplicationContext(Application.class)) {
                return context.getBean(Flaky.class).attemptThatSucceeds().block();
            }
        }
    }

    static class Flaky {
        @TransientRetry
        public Mono<Integer> attemptThatSucceeds() {
            int attempt = RetryContext.current().attempt();
            return attempt == 1 ? Mono.error(new ConnectException()) : Mono.just(attempt);
        }
    }
}
