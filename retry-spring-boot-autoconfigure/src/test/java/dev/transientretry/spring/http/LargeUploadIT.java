package dev.transientretry.spring.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Task;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Received;
import dev.transientretry.spring.testing.OwnJvm;
import java.io.File;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.core.io.FileSystemResource;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

class LargeUploadIT {

    private static final long SIZE = 300L << 20;

    @Test
    void aWatchedUploadOf300MegabytesIsRetriedOnAHeapOf128(@TempDir Path folder) throws Exception {
        File file = folder.resolve("upload").toFile();
        try (RandomAccessFile sparse = new RandomAccessFile(file, "rw")) {
            sparse.setLength(SIZE);
        }
        try (FaultServer server = new FaultServer(FaultServer.status(429), FaultServer.OK)) {
            String output = OwnJvm.run(folder, Uploader.class, "-Xmx128m", "-Dfile=" + file, "-Durl=" + server.url());
            assertThat(output)
                    .contains(
                            "RestClient: success_after_retry after 2",
                            "RestTemplate: success after 1",
                            "WebClient: success after 1");
            assertThat(server.received()).extracting(Received::length).containsExactly(SIZE, SIZE, SIZE, SIZE);
        }
    }

    @SuppressWarnings("removal")
    static final class Uploader {

        public static void main(String[] args) {
            FileSystemResource file = new FileSystemResource(System.getProperty("file"));
            String url = System.getProperty("url");
            Transports.application().run(context -> {
                RestClient client = context.getBean(RestClient.Builder.class)
                        .requestFactory(new org.springframework.http.client.JdkClientHttpRequestFactory())
                        .build();
                RestTemplate template =
                        context.getBean(RestTemplateBuilder.class).build();
                WebClient reactive = context.getBean(WebClient.Builder.class)
                        .filter(new RetryExchangeFilter(new Calls().retrier))
                        .build();
                report(
                        "RestClient",
                        () -> client.post().uri(url).body(file).retrieve().toBodilessEntity());
                report("RestTemplate", () -> template.postForLocation(url, file));
                report(
                        "WebClient",
                        () -> reactive.post()
                                .uri(url)
                                .bodyValue(file)
                                .retrieve()
                                .toBodilessEntity()
                                .block());
            });
        }

        private static void report(String client, Task<?, ?> upload) {
            System.out.println(client + ": " + new Calls().run(upload));
        }
    }
}
