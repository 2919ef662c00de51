package dev.transientretry.spring.http;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spring.client.feign.FeignReader;
import feign.Capability;
import feign.Client;

/**
 * Lets retried calls see the requests of a Feign client, so that a POST that succeeded is not sent again when a later
 * step fails. The starter declares one as a bean; give it to a builder with {@code addCapability}. Thread-safe.
 */
public final class FeignWatcher implements Capability {

    private final boolean on;

    /** A watcher, which any number of clients can share. */
    public FeignWatcher() {
        this(true);
    }

    FeignWatcher(boolean on) {
        this.on = on;
    }

    @Override
    public Client enrich(Client client) {
        return !on
                ? client
                : (request, options) -> HttpEffect.begin(
                                AttemptBinding.current(),
                                request.httpMethod().name(),
                                FeignReader.hostOf(request),
                                name -> FeignReader.first(request.headers(), name))
                        .send(() -> client.execute(request, options), FeignReader::read);
    }
}
