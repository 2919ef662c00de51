package dev.transientretry.spring.client.restclient;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ClientHttpRequest;
import org.springframework.http.client.observation.ClientRequestObservationContext;

/** Learns from a RestTemplate's observation how a request came out that its factory did not watch. */
enum RequestObservations implements ObservationHandler<ClientRequestObservationContext> {
    INSTANCE;

    /** The request attribute that holds its effect. */
    static final String EFFECT = HttpEffect.class.getName();

    private static final ObservationRegistry OWN_REGISTRY = new DuringAttempts();
    private static final Set<ObservationRegistry> JOINED =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** The registry for a template that has this one now. The application's observations go on as before. */
    static ObservationRegistry join(ObservationRegistry current) {
        ObservationRegistry registry = ObservationRegistry.NOOP.equals(current) ? OWN_REGISTRY : current;
        if (JOINED.add(registry)) {
            registry.observationConfig().observationHandler(INSTANCE);
        }
        return registry;
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return context instanceof ClientRequestObservationContext && AttemptBinding.current() != null;
    }

    @Override
    public void onStop(ClientRequestObservationContext context) {
        ClientHttpRequest request = context.getCarrier();
        if (request != null && request.getAttributes().get(EFFECT) instanceof HttpEffect effect) {
            effect.carries(request.getHeaders()::getFirst);
            if (context.getResponse() != null) {
                WatchedFactory.answered(effect, request, context.getResponse());
            }
            if (context.getError() != null) {
                WatchedFactory.failed(effect, request, context.getError());
            }
        }
    }

    /** Observes only inside attempts, and keeps no attempt, so that it never becomes the parent of a real observation. */
    private static final class DuringAttempts implements ObservationRegistry {

        private final ObservationConfig config = new ObservationConfig();

        @Override
        public boolean isNoop() {
            return AttemptBinding.current() == null;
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
