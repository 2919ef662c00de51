package dev.transientretry.storefront;

import static dev.transientretry.storefront.Program.CLASS_PATH;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.web.client.RestClient;

/** Runs the sample as a user does, in a JVM of its own, and reads its console. */
class TourIT {

    @TempDir
    Path folder;

    @Test
    void theTourShowsWhatIsRetriedAndWhereToLook() throws IOException {
        assertTour(CLASS_PATH, false);
    }

    /** The steps of Boot's process-aot goal, kept out of target/classes, where other tests would meet the results. */
    @Test
    void theTourIsTheSameAfterAheadOfTimeProcessing() throws IOException {
        Path sources = folder.resolve("sources");
        Path resources = folder.resolve("resources");
        Path classes = folder.resolve("classes");
        try (Program processor = Program.java(
                folder,
                CLASS_PATH,
                SpringApplicationAotProcessor.class.getName(),
                StorefrontApplication.class.getName(),
                sources,
                resources,
                classes,
                "dev.transientretry",
                "storefront")) {
            processor.assertSucceeds();
        }
        String classPath = String.join(File.pathSeparator, classes.toString(), resources.toString(), CLASS_PATH);
        try (Stream<Path> files = Files.walk(sources)) {
            String[] arguments = Stream.concat(
                            Stream.of("-proc:none", "-parameters", "-cp", classPath, "-d", classes.toString()),
                            files.filter(Files::isRegularFile).map(Path::toString))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                    .isZero();
        }

        assertTour(classPath, true);

        assertThat(folder.resolve("target/storefront.log")).content().contains("Starting AOT-processed");
    }

    private void assertTour(String classPath, boolean aot) throws IOException {
        try (Program shop = Program.shop(folder, classPath, "-Dspring.aot.enabled=" + aot, "-Dserver.port=0")) {
            String page = shop.awaitOutput("(?s)Live page +(http://127\\.0\\.0\\.1:\\d+/).*Ctrl-C");

            assertThat(shop.output().replaceAll("retry in \\d{1,3} ms", "retry soon"))
                    .contains("""
                    A read meets a 503, then a 429 with Retry-After: 1
                      attempt 1: HttpServerErrorException$ServiceUnavailable (HTTP 503), retry soon
                      attempt 2: HttpClientErrorException$TooManyRequests (HTTP 429), retry in 1000 ms
                      attempt 3: answered
                      => availability: in stock

                    A read keeps failing, so its fallback answers
                      attempt 1: HttpServerErrorException$InternalServerError (HTTP 500), retry soon
                      attempt 2: HttpServerErrorException$InternalServerError (HTTP 500), retry soon
                      attempt 3: HttpServerErrorException$InternalServerError (HTTP 500), retry soon
                      attempt 4: HttpServerErrorException$InternalServerError (HTTP 500)
                      gave up: exhausted
                      => availability: unknown

                    A payment goes through, but its reply is lost
                      attempt 1: ResourceAccessException
                      gave up: unsafe
                      => the caller gets the exception; charges made: 1

                    The same, with an Idempotency-Key
                      attempt 1: ResourceAccessException, retry soon
                      attempt 2: answered
                      => paid; charges made: 1

                    An expired token gets 401, so the request is sent again with a new one
                      attempt 1: answered
                      => quoted 495 cents; tokens fetched: 1

                    A transaction deadlocks
                      attempt 1: CannotAcquireLockException, retry soon
                      attempt 2: answered
                      => items moved: 1

                    A checkout charges through a client that cannot be watched, then deadlocks
                      attempt 1: CannotAcquireLockException, retry soon
                      attempt 2: answered
                      => charges made: 1; orders saved: 1

                    The agent sends 30 alarms and 30 readings into an outage
                      the calls are stored and return; then the upstream comes back
                      => delivered: 30 alarms and 20 readings
                    """);
            RestClient client = RestClient.create(page);
            for (String link :
                    List.of("", "actuator/transientretry", "actuator/transientretrystore", "actuator/prometheus")) {
                assertThat(shop.output()).contains(page + link + "\n");
                assertThat(client.get().uri(link).retrieve().body(String.class)).isNotBlank();
            }
            assertThat(client.get().uri("stock/kettle").retrieve().body(String.class))
                    .contains("kettle");
        }
    }
}
