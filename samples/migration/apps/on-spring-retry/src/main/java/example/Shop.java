package example;

import example.remote.Remote;
import java.io.IOException;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Recover;
import org.springframework.retry.annotation.Retryable;

@EnableRetry
@SpringBootApplication
public class Shop {

    private static final long PAUSE = 100;

    @org.springframework.stereotype.Service
    public static class Plain {

        @Retryable
        public String defaults(Remote remote) throws Exception {
            return remote.ask();
        }
    }

    /** Only I/O failures are worth another try. */
    @Retryable(
            retryFor = IOException.class,
            noRetryFor = java.io.FileNotFoundException.class, // It will not appear.
            maxAttempts = 4,
            backoff = @Backoff(delay = PAUSE, multiplier = 3, maxDelay = 400))
    public String price(Remote remote, String sku) throws Exception {
        return remote.ask();
    }

    @Retryable(
            notRecoverable = UnsupportedOperationException.class,
            recover = "unknown",
            maxAttemptsExpression = "${shop.attempts}",
            backoff = @Backoff(delayExpression = "${shop.delay}"))
    public String stock(Remote remote) throws Exception {
        return remote.ask();
    }

    @Recover
    String listPrice(IOException failure, Remote remote, String sku) {
        return "list price of " + sku;
    }

    @Recover
    String unknown(RuntimeException failure) {
        return "unknown";
    }
}
