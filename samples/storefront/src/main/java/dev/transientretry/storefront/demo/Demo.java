package dev.transientretry.storefront.demo;

import dev.transientretry.storefront.upstream.Upstream;
import dev.transientretry.storefront.upstream.Weather;
import java.nio.file.Path;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Runs the tour once the shop is up, starts the traffic, and says where to look. */
@Component
record Demo(Tour tour, Narrator narrator, Traffic traffic, Upstream upstream, Environment environment)
        implements ApplicationRunner {

    private static final Weather FLAKY = new Weather(false, 0, 25, 0);

    @Override
    public void run(ApplicationArguments arguments) {
        tour.run();
        upstream.weather(FLAKY);
        narrator.finish();
        traffic.start();
        String url = environment.resolveRequiredPlaceholders("http://${server.address}:${local.server.port}");
        Path log = Path.of(environment.getRequiredProperty("logging.file.name")).toAbsolutePath();
        System.out.printf("""

                Traffic is running, and the upstream fails %2$d%% of requests.
                  Live page     %1$s/
                  Policies      %1$s/actuator/transientretry
                  Stored calls  %1$s/actuator/transientretrystore
                  Meters        %1$s/actuator/prometheus
                  Log           %3$s
                Press Ctrl-C to stop.
                """, url, FLAKY.errors(), log);
    }
}
