package dev.transientretry.spring.client.restclient;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spring.client.PrivateFields;
import dev.transientretry.spring.client.StandIn;
import dev.transientretry.spring.client.WatchesRequests;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInitializer;
import org.springframework.http.client.InterceptingClientHttpRequestFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.client.RestTemplate;

/**
 * Watches a RestTemplate where it stands, through a stand-in for its request factory, which applications cast to its own
 * class. They also replace the factory at any time. The next request notices that and is recorded here, with the
 * template's observation to tell how it came out; if that is switched off, it stays on record.
 */
@SuppressWarnings("removal")
final class RestTemplateWatcher implements ClientHttpRequestInitializer, WatchesRequests {

    /** Boot's builder and its customizer moved between Boot 3.5 and 4, so they are known by name. */
    private static final Set<String> BUILDERS = Set.of(
            "org.springframework.boot.restclient.RestTemplateBuilder",
            "org.springframework.boot.web.client.RestTemplateBuilder");

    private final RestTemplate template;

    private RestTemplateWatcher(RestTemplate template) {
        this.template = template;
    }

    static @Nullable Object watch(Object bean) {
        Class<?> type = bean.getClass();
        if (bean instanceof RestTemplate template) {
            List<ClientHttpRequestInitializer> initializers = template.getClientHttpRequestInitializers();
            if (initializers.stream().noneMatch(RestTemplateWatcher.class::isInstance)) {
                initializers.add(new RestTemplateWatcher(template));
            }
            template.setObservationRegistry(RequestObservations.join(template.getObservationRegistry()));
            watchFactory(template);
            return template;
        } else if (!BUILDERS.contains(type.getName())) {
            return null;
        }
        Class<?> customizer =
                ClassUtils.resolveClassName(type.getPackageName() + ".RestTemplateCustomizer", type.getClassLoader());
        Object watching = Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {customizer},
                (proxy, method, args) ->
                        ReflectionUtils.isObjectMethod(method) ? method.invoke(type, args) : watch(args[0]));
        return ReflectionUtils.invokeMethod(
                ClassUtils.getMethod(type, "additionalCustomizers", Collection.class), bean, List.of(watching));
    }

    @Override
    public void initialize(ClientHttpRequest request) {
        if (WatchedFactory.isWatched(request)
                || WatchedFactory.isWatched(PrivateFields.read(request, "requestFactory"))) {
            request.getAttributes().put(WatchedFactory.WATCHED, true);
            return;
        }
        watchFactory(template);
        if (AttemptBinding.current() != null) {
            HttpEffect effect = HttpEffect.begin(
                    AttemptBinding.current(),
                    request.getMethod().name(),
                    HttpExchange.hostOf(request.getURI()),
                    header -> null);
            if (!template.getInterceptors().isEmpty()
                    || request.getClass().getSimpleName().startsWith("Intercepting")) {
                // A failure to connect may then be an interceptor's own.
                effect.sent();
            }
            request.getAttributes().put(RequestObservations.EFFECT, effect);
        }
    }

    private static void watchFactory(RestTemplate template) {
        ClientHttpRequestFactory factory = template.getRequestFactory();
        if (factory instanceof InterceptingClientHttpRequestFactory intercepting
                && !template.getInterceptors().isEmpty()) {
            factory = intercepting.getDelegate();
        }
        if (!WatchedFactory.isWatched(factory)) {
            template.setRequestFactory(StandIn.of(factory, call -> {
                Object result = call.proceed();
                return result instanceof ClientHttpRequest request ? WatchedFactory.watch(request) : result;
            }));
        }
    }
}
