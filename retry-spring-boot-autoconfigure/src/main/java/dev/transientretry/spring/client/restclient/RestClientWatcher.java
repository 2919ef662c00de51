package dev.transientretry.spring.client.restclient;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.BuilderStandIns;
import dev.transientretry.spring.client.PrivateFields;
import dev.transientretry.spring.client.WatchesRequests;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInitializer;
import org.springframework.http.client.support.InterceptingHttpAccessor;
import org.springframework.web.client.RestClient;

/** Gives each RestClient a watched request factory. An interceptor would make Spring buffer every request body. */
@SuppressWarnings("removal")
public final class RestClientWatcher implements Watcher {

    private static final BuilderStandIns<RestClient.Builder, RestClient> STAND_INS = new BuilderStandIns<>(
            RestClient.Builder.class,
            RestClient.class,
            RestClient::mutate,
            builder -> fit(builder.clone()).build());

    private enum Mark implements ClientHttpRequestInitializer, WatchesRequests {
        INSTANCE;

        @Override
        public void initialize(ClientHttpRequest request) {
            request.getAttributes().put(WatchedFactory.WATCHED, true);
        }
    }

    RestClientWatcher() {}

    @Override
    public @Nullable Object watch(Object bean) {
        Object standIn = STAND_INS.watch(bean);
        return standIn != null ? standIn : RestTemplateWatcher.watch(bean);
    }

    @Override
    public boolean watches(Object client) {
        List<Object> parts = new ArrayList<>();
        if (client instanceof RestClient rest) {
            rest.mutate().requestInitializers(parts::addAll).requestInterceptors(parts::addAll);
        } else if (client instanceof InterceptingHttpAccessor template) {
            parts.addAll(template.getClientHttpRequestInitializers());
            parts.addAll(template.getInterceptors());
        }
        return parts.stream().anyMatch(WatchesRequests.class::isInstance);
    }

    /** Watches what a builder builds, provided that its request factory is not set again. */
    public static RestClient.Builder fit(RestClient.Builder builder) {
        // Neither class has a getter, and a builder that was given no factory makes one as it builds.
        Object factory = PrivateFields.read(builder, "requestFactory");
        factory = factory != null ? factory : PrivateFields.read(builder.clone().build(), "clientRequestFactory");
        if (!(factory instanceof ClientHttpRequestFactory found)) {
            return builder.requestInitializer(request -> HttpEffect.begin(
                    AttemptBinding.current(),
                    request.getMethod().name(),
                    HttpExchange.hostOf(request.getURI()),
                    header -> null));
        }
        return builder.requestFactory(WatchedFactory.isWatched(found) ? found : new WatchedFactory(found))
                .requestInitializers(initializers -> {
                    initializers.remove(Mark.INSTANCE);
                    initializers.add(Mark.INSTANCE);
                });
    }
}
