package dev.transientretry.storefront.demo;

import static java.util.Objects.requireNonNullElse;

import dev.transientretry.storefront.upstream.Ledger;
import dev.transientretry.storefront.upstream.Upstream;
import dev.transientretry.storefront.upstream.Weather;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The live page's controls. */
@RestController
@RequestMapping("/upstream")
class UpstreamController {

    /** All that the page shows and that no meter holds. */
    record State(Weather weather, boolean touring, long charges, long repeats) {}

    /** The controls that were moved. The others stay as they are, whoever set them. */
    record Change(
            @Nullable Boolean outage,
            @Nullable Integer throttled,
            @Nullable Integer errors,
            @Nullable Integer slow) {}

    private final Upstream upstream;
    private final Narrator narrator;

    UpstreamController(Upstream upstream, Narrator narrator) {
        this.upstream = upstream;
        this.narrator = narrator;
    }

    @GetMapping
    State state() {
        Ledger charges = upstream.ledger("/charges");
        return new State(upstream.weather(), !narrator.hasFinished(), charges.total(), charges.repeats());
    }

    @PatchMapping("/weather")
    synchronized void change(@RequestBody Change change) {
        Weather now = upstream.weather();
        try {
            upstream.weather(new Weather(
                    requireNonNullElse(change.outage(), now.outage()),
                    requireNonNullElse(change.throttled(), now.throttled()),
                    requireNonNullElse(change.errors(), now.errors()),
                    requireNonNullElse(change.slow(), now.slow())));
        } catch (IllegalArgumentException outOfRange) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, outOfRange.getMessage(), outOfRange);
        }
    }
}
