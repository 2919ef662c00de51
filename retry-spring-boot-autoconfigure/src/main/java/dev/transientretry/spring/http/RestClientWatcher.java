package dev.transientretry.spring.http;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.fault.HttpExchange;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.ClientHttpRequestInitializer;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.observation.ClientRequestObservationContext;

/**
 * Watches RestClient and RestTemplate. An interceptor would buffer every body, and a wrapped request factory would be
 * lost when the user sets another. So an initializer records the request, and the client's observation tells how it
 * came out. Where that observation is switched off, the request stays on record as one that may have run.
 */
final class RestClientWatcher
        implements ClientHttpRequestInitializer, ObservationHandler<ClientRequestObservationContext> {

    private static final RestClientWatcher INSTANCE = new RestClientWatcher();
    private static final String WATCHED = WatchedRequest.class.getName();
    private static final ObservationRegistry OWN_REGISTRY = new DuringAttempts();
    private static final Set<ObservationRegistry> JOINED =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private RestClientWatcher() {}

    /** Adds the watcher to a client's initializers, and says whether it was missing. */
    static boolean addTo(List<ClientHttpRequestInitializer> initializers) {
        return !initializers.contains(INSTANCE) && initializers.add(INSTANCE);
    }

    /** The registry for a client that has this one now. The application's observations go on as before. */
    static ObservationRegistry join(ObservationRegistry current) {
        ObservationRegistry registry = ObservationRegistry.NOOP.equals(current) ? OWN_REGISTRY : current;
        if (JOINED.add(registry)) {
            registry.observationConfig().observationHandler(INSTANCE);
        }
        return registry;
    }

    @Override
    public void initialize(ClientHttpRequest request) {
        AttemptScope frame = CurrentAttempt.current();
        if (frame != null) {
            request.getAttributes()
                    .put(WATCHED, new WatchedRequest(frame, request.getMethod().name(), null));
        }
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof ClientRequestObservationContext && CurrentAttempt.current() != null;
    }

    @Override
    public void onStop(ClientRequestObservationContext context) {
        ClientHttpRequest request = context.getCarrier();
        if (request == null || !(request.getAttributes().get(WATCHED) instanceof WatchedRequest watched)) {
            return;
        }
        watched.carries(request.getHeaders().getFirst(HttpExchange.IDEMPOTENCY_KEY));
        ClientHttpResponse response = context.getResponse();
        Throwable failure = context.getError();
        if (failure != null) {
            watched.explains(failure);
        }
        if (Redirects.follow(request)) {
            return;
        }
        if (response != null) {
            watched.answered(response, SpringWebReader.read(response));
        } else if (failure != null) {
            watched.failed(failure);
        }
    }

    /** Observes only inside attempts, and keeps no scope, so that it never becomes the parent of a real observation. */
    private static final class DuringAttempts implements ObservationRegistry {

        private final ObservationConfig config = new ObservationConfig();

        @Override
        public boolean isNoop() {
            return CurrentAttempt.current() == null;
        }

        @Override
        public ObservationConfig observationConfig() {
            return config;
        }

        @Override
        public @Nullable Observation getCurrentObservation() {
            return null;
        }

        @Override
        public Observation.@Nullable Scope getCurrentObservationScope() {
            return null;
        }

        @Override
        public void setCurrentObservationScope(Observation.@Nullable Scope current) {}
    }
}
