package dev.transientretry.internal.engine;

import dev.transientretry.Breaker;
import dev.transientretry.RetryClock;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The breakers of one site: one for each host that its work names before it runs, and one for work that names none. */
final class Circuits {

    private final Breaker settings;
    private final RetryClock clock;
    private final Circuit general;
    private final ByHost<Circuit> hosts = new ByHost<>(Circuit::isIdle);
    private final Function<String, Circuit> maker;

    Circuits(Breaker settings, RetryClock clock, String policy, String method) {
        this.settings = settings;
        this.clock = clock;
        String ofPolicy = " (policy " + policy + ")";
        this.general =
                new Circuit(settings, clock, (RetrySite.NO_METHOD.equals(method) ? "a retrier" : method) + ofPolicy);
        this.maker = host -> new Circuit(settings, clock, host + ofPolicy);
    }

    boolean areLike(Breaker other, RetryClock otherClock) {
        return settings.equals(other) && clock.equals(otherClock);
    }

    /** Null for a host that there is no room for. Were it to share a breaker, another host's outage would shut it out. */
    @Nullable
    Circuit of(@Nullable String host) {
        return host == null ? general : hosts.findOrMake(host, maker);
    }

    /** Whose breakers are open. */
    List<String> open() {
        return Stream.concat(Stream.of(general), hosts.all())
                .filter(Circuit::isOpen)
                .map(Circuit::subject)
                .sorted()
                .toList();
    }
}
