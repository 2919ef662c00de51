package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.spring.TransientRetry;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

@Timeout(60)
class DurableTest {

    record Invoice(LocalDate date, BigDecimal total) {}

    @EnableAutoConfiguration
    static class Billing {

        private final CompletableFuture<Invoice> booked = new CompletableFuture<>();
        private final boolean down;

        Billing(Environment environment) {
            this.down = environment.containsProperty("down");
        }

        @TransientRetry("invoices")
        public void send(Invoice invoice) throws IOException {
            if (down) {
                throw new ConnectException();
            }
            booked.complete(invoice);
        }

        public CompletableFuture<Invoice> booked() {
            return booked;
        }
    }

    @Test
    void aStoredCallIsFinishedAfterARestart(@TempDir Path folder) throws Exception {
        Invoice invoice = new Invoice(LocalDate.of(2026, 12, 24), new BigDecimal("19.90"));
        try (ConfigurableApplicationContext first = start(folder, "--down")) {
            first.getBean(Billing.class).send(invoice);
        }
        try (ConfigurableApplicationContext second = start(folder)) {
            assertThat(second.getBean(Billing.class).booked().get()).isEqualTo(invoice);
        }
    }

    private static ConfigurableApplicationContext start(Path folder, String... arguments) {
        return new SpringApplicationBuilder(Billing.class)
                .web(WebApplicationType.NONE)
                .properties(
                        "spring.datasource.url=jdbc:h2:file:" + folder.resolve("db"),
                        "transient-retry.policies.invoices.max-attempts=1",
                        "transient-retry.policies.invoices.idempotent=true",
                        "transient-retry.policies.invoices.durable.enabled=true")
                .run(arguments);
    }
}
