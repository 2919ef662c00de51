package dev.transientretry.spring.client;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ClassUtils;

/** What the watchers reach by reflection, for a native image. */
public final class ClientHints implements RuntimeHintsRegistrar {

    private static final String REST = "org.springframework.web.client.";
    private static final String WEB = "org.springframework.web.reactive.function.client.";

    private static final Map<String, String> FIELDS = Map.of(
            REST + "DefaultRestClientBuilder",
            "requestFactory",
            REST + "DefaultRestClient",
            "clientRequestFactory",
            "org.springframework.http.client.InterceptingClientHttpRequest",
            "requestFactory",
            "org.springframework.http.client.InterceptingClientHttpRequest$InterceptingRequestExecution",
            "iterator");

    private static final List<String> PROXIED = List.of(
            "java.sql.Connection",
            "java.sql.Statement",
            "java.sql.PreparedStatement",
            "java.sql.CallableStatement",
            REST + "RestClient",
            REST + "RestClient$Builder",
            WEB + "WebClient",
            WEB + "WebClient$Builder",
            "org.springframework.r2dbc.core.DatabaseClient$GenericExecuteSpec",
            "org.springframework.r2dbc.core.FetchSpec",
            "org.springframework.r2dbc.core.RowsFetchSpec",
            "org.springframework.boot.restclient.RestTemplateCustomizer",
            "org.springframework.boot.web.client.RestTemplateCustomizer");

    private static final List<String> WITH_STAND_INS = List.of(
            "com.zaxxer.hikari.HikariDataSource",
            "org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor",
            "org.springframework.core.task.SimpleAsyncTaskExecutor",
            "org.springframework.http.client.JdkClientHttpRequestFactory",
            "org.springframework.r2dbc.core.DefaultDatabaseClient");

    private static final List<String> CALLED = List.of(
            "org.springframework.boot.restclient.RestTemplateBuilder",
            "org.springframework.boot.web.client.RestTemplateBuilder",
            "reactor.netty.http.client.HttpClientOperations",
            "org.eclipse.jetty.client.transport.HttpResponse",
            "org.eclipse.jetty.client.transport.HttpRequest",
            "org.eclipse.jetty.client.transport.HttpConversation",
            "org.apache.hc.client5.http.protocol.HttpClientContext",
            "org.apache.hc.client5.http.protocol.RedirectLocations");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        BiConsumer<String, String> field =
                (owner, name) -> hints.reflection().registerTypeIfPresent(loader, owner, type -> type.withField(name));
        FIELDS.forEach(field);
        Redirects.REQUESTS.forEach(field);
        Redirects.RESPONSES.forEach(owner -> field.accept(owner, "response"));
        present(PROXIED, loader).forEach(hints.proxies()::registerJdkProxy);
        present(WITH_STAND_INS, loader).forEach(type -> {
            // Asking for a class proxy's class generates it.
            Class<?> proxy = StandIn.factoryFor(type).getProxyClass(loader);
            if (Proxy.isProxyClass(proxy)) {
                hints.proxies().registerJdkProxy(proxy.getInterfaces());
            }
        });
        Stream.of(PROXIED, WITH_STAND_INS, CALLED)
                .flatMap(names -> present(names, loader))
                .forEach(type -> hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS));
    }

    private static Stream<Class<?>> present(List<String> names, @Nullable ClassLoader loader) {
        return names.stream()
                .filter(name -> ClassUtils.isPresent(name, loader))
                .map(name -> ClassUtils.resolveClassName(name, loader));
    }
}
