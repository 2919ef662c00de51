package dev.transientretry.spring.client.restclient;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.BuilderStandIns;
import dev.transientretry.spring.client.PrivateFields;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInitializer;
import org.springframework.web.client.RestClient;

/** Gives each RestClient a watched request factory. An interceptor would make Spring buffer every request body. */
public final class RestClientWatcher implements Watcher {

    private static final BuilderStandIns<RestClient.Builder, RestClient> STAND_INS = new BuilderStandIns<>(
            RestClient.Builder.class,
            RestClient.class,
            RestClient::mutate,
            builder -> fit(builder.clone()).build());

    private static final ClientHttpRequestInitializer MARK =
            request -> request.getAttributes().put(WatchedFactory.WATCHED, true);

    RestClientWatcher() {}

    @Override
    public @Nullable Object watch(Object bean) {
        Object standIn = STAND_INS.watch(bean);
        return standIn != null ? standIn : RestTemplateWatcher.watch(bean);
    }

    /** Watches what a builder builds, provided that its request factory is not set again. */
    public static RestClient.Builder fit(RestClient.Builder builder) {
        // Neither class has a getter, and a builder that was given no factory makes one as it builds.
        Object factory = PrivateFields.read(builder, "requestFactory");
        factory = factory != null ? factory : PrivateFields.read(builder.clone().build(), "clientRequestFactory");
        if (!(factory instanceof ClientHttpRequestFactory found)) {
            return builder.requestInitializer(request -> HttpEffect.begin(
                    AttemptBinding.current(), request.getMethod().name(), header -> null));
        }
        return builder.requestFactory(WatchedFactory.isWatched(found) ? found : new WatchedFactory(found))
                .requestInitializers(initializers -> {
                    initializers.remove(MARK);
                    initializers.add(MARK);
                });
    }
}
