package dev.transientretry.gettingstarted;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.TransientRetry;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** The code of docs/getting-started.md. */
@RestController
class Shop {

    private final RestClient supplier;

    Shop(RestClient.Builder builder, @Value("${supplier.url}") String url) {
        this.supplier = builder.baseUrl(url).build();
    }

    @GetMapping("/stock")
    @TransientRetry("supplier")
    public String stock() {
        return supplier.get().uri("/stock").retrieve().requiredBody(String.class);
    }

    @PostMapping("/pay")
    @TransientRetry("supplier")
    public void pay() {
        supplier.post().uri("/charges").body("2900").retrieve().toBodilessEntity();
    }

    @PostMapping("/pay-with-key")
    @TransientRetry("supplier")
    public void payWithKey() {
        supplier.post()
                .uri("/charges")
                .header("Idempotency-Key", RetryContext.current().idempotencyKey())
                .body("2900")
                .retrieve()
                .toBodilessEntity();
    }
}
