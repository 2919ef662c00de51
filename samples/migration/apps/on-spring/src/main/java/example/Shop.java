package example;

import example.remote.Remote;
import java.io.IOException;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;

@EnableResilientMethods
@SpringBootApplication
public class Shop {

    @Retryable
    public String defaults(Remote remote) throws Exception {
        return remote.ask();
    }

    /** Only I/O failures are worth another try. */
    @Retryable(
            includes = IOException.class,
            excludes = java.io.FileNotFoundException.class,
            maxRetries = 3,
            delayString = "${shop.delay}",
            multiplier = 3,
            maxDelay = 400)
    public String price(Remote remote) throws Exception {
        return remote.ask();
    }
}
