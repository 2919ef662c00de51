package example;

import example.remote.Remote;
import io.github.resilience4j.retry.annotation.Retry;
import java.io.IOException;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Shop {

    private static final String PRICES = "prices";

    @Retry(name = "unconfigured")
    public String defaults(Remote remote) throws Exception {
        return remote.ask();
    }

    /** Only I/O failures are worth another try. */
    @Retry(name = PRICES, fallbackMethod = "listPrice")
    public String price(Remote remote, String sku) throws Exception {
        return remote.ask();
    }

    private String listPrice(Remote remote, String sku, IOException failure) {
        return "list price of " + sku;
    }

    private String listPrice(IllegalStateException failure) {
        return "unknown";
    }
}
