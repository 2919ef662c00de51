package dev.transientretry.spring.client.jetty;

import dev.transientretry.spi.Causes;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Reads the failure that Jetty's client gives in place of a 401 that overtook the end of the request. */
final class JettyReader implements FaultReader {

    private static final String FAILURE = "org.eclipse.jetty.client.HttpRequestException";

    @Override
    public List<Class<?>> types() {
        return List.of(ClassUtils.resolveClassName(FAILURE, JettyReader.class.getClassLoader()));
    }

    @Override
    public @Nullable HttpExchange exchange(Object candidate) {
        return candidate instanceof RuntimeException failure
                        && "Aborting request after receiving a 401 response".equals(Causes.message(failure))
                ? new HttpExchange(null, null, 401, name -> null)
                : null;
    }
}
