package dev.transientretry.storefront;

import dev.transientretry.storefront.demo.OneCopy;
import dev.transientretry.storefront.upstream.Upstream;
import java.io.IOException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.web.client.RestClient;

/** Retry needs no set-up here: the starter on the class path is enough. */
@SpringBootApplication
@EnableScheduling
public class StorefrontApplication {

    public static void main(String[] args) throws IOException {
        if (OneCopy.claim()) {
            SpringApplication.run(StorefrontApplication.class, args);
        } else {
            System.out.println("The demo is already running from this folder, so stop that copy first.");
        }
    }

    /** Built from Boot's builder, so the starter sees which requests an attempt has sent. */
    @Bean
    RestClient upstreamClient(RestClient.Builder builder, Upstream upstream) {
        return builder.baseUrl(upstream.url()).build();
    }
}
