package dev.transientretry.spring.slice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.header;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.TransientRetry;
import org.hamcrest.Matchers;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.restclient.test.autoconfigure.RestClientTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.web.client.RestClient;

/** A plain slice has no retrying, and a client that sends the call's key must still work in it. */
@RestClientTest
@Import(RestClientSliceTest.Payments.class)
class RestClientSliceTest {

    @SpringBootConfiguration
    static class Application {}

    static class Payments {
        private final RestClient client;

        Payments(RestClient.Builder builder) {
            this.client = builder.build();
        }

        @TransientRetry
        public String charge() {
            return client.post()
                    .uri("http://127.0.0.1/charges")
                    .header("Idempotency-Key", RetryContext.current().idempotencyKey())
                    .retrieve()
                    .body(String.class);
        }
    }

    @Test
    void theClientSendsAKey(@Autowired Payments payments, @Autowired MockRestServiceServer server) {
        server.expect(header("Idempotency-Key", Matchers.matchesPattern("[-0-9a-f]{36}")))
                .andRespond(withSuccess().body("paid"));

        assertThat(payments.charge()).isEqualTo("paid");
        server.verify();
    }
}
