package dev.transientretry.spring.http;

import static dev.transientretry.spring.testing.FaultServer.OK;
import static dev.transientretry.spring.testing.FaultServer.RESET;
import static dev.transientretry.spring.testing.FaultServer.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.aop.RetryAopAutoConfiguration;
import dev.transientretry.spring.site.RetryConfigAutoConfiguration;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.FaultServer.Received;
import dev.transientretry.test.VirtualTime;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.ResponseEntity;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** The examples in docs/http.md and docs/repeat-safety.md, in a Boot context. */
class HttpGuideTest {

    private final ApplicationContextRunner application = Transports.application()
            .withConfiguration(
                    AutoConfigurations.of(RetryConfigAutoConfiguration.class, RetryAopAutoConfiguration.class))
            .withPropertyValues("transient-retry.policies.inventory.max-attempts=5")
            .withBean(VirtualTime.class)
            .withBean(Tokens.class)
            .withBean(Checkout.class)
            .withUserConfiguration(Examples.class);

    static class Tokens {
        private final AtomicInteger issued = new AtomicInteger();

        void refresh() {
            issued.incrementAndGet();
        }

        String current() {
            return "token-" + issued;
        }
    }

    static class Checkout {
        private final RestClient client;

        Checkout(RestClient.Builder builder) {
            this.client = builder.build();
        }

        @TransientRetry
        public ResponseEntity<Void> charge(String url) {
            return client.post()
                    .uri(url)
                    .header("Idempotency-Key", RetryContext.current().idempotencyKey())
                    .body("charge")
                    .retrieve()
                    .toBodilessEntity();
        }

        @TransientRetry
        public void confirm(String url) {
            RetryContext.current().recordEffect("an order confirmation mail");
            client.get().uri(url).retrieve().toBodilessEntity();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Examples {

        @Bean
        RestClient inventory(RestClient.Builder builder, Retriers retriers) {
            return builder.requestInterceptor(new RetryInterceptor(retriers.get("inventory")))
                    .build();
        }

        @Bean
        WebClient reactiveInventory(WebClient.Builder builder, Retriers retriers) {
            return builder.filter(new RetryExchangeFilter(retriers.get("inventory")))
                    .build();
        }

        @Bean
        RestClient payments(RestClient.Builder builder, Retriers retriers, Tokens tokens) {
            RetryInterceptor retry = new RetryInterceptor(retriers.get("inventory"))
                    .withIdempotencyKey()
                    .withTokenRefresh(tokens::refresh);
            return builder.requestInterceptor(retry)
                    .requestInterceptor((request, body, execution) -> {
                        request.getHeaders().setBearerAuth(tokens.current());
                        return execution.execute(request, body);
                    })
                    .build();
        }
    }

    @Test
    void bothClientsUseTheConfiguredPolicy() {
        application.run(context -> {
            try (FaultServer server = new FaultServer(status(500))) {
                RestClient client = context.getBean("inventory", RestClient.class);
                assertThatThrownBy(client.get().uri(server.url()).retrieve()::toBodilessEntity)
                        .hasMessageContaining("500");
                assertThat(server.received()).hasSize(5);
                WebClient reactive = context.getBean(WebClient.class);
                assertThatThrownBy(reactive.get().uri(server.url()).retrieve().toBodilessEntity()::block)
                        .hasMessageContaining("500");
                assertThat(server.received()).hasSize(10);
            }
        });
    }

    @Test
    void aPaymentKeepsItsKeyThroughAResetAndANewToken() {
        application.run(context -> {
            try (FaultServer server = new FaultServer(RESET, status(401), OK)) {
                context.getBean("payments", RestClient.class)
                        .post()
                        .uri(server.url())
                        .retrieve()
                        .toBodilessEntity();
                assertThat(server.received())
                        .extracting(request -> request.headers().getFirst("Authorization"))
                        .containsExactly("Bearer token-0", "Bearer token-0", "Bearer token-1");
                assertThat(server.received().stream().map(Received::key).distinct())
                        .singleElement()
                        .isNotNull();
            }
        });
    }

    @Test
    void anAnnotatedChargeWithTheCallsKeyIsRetried() {
        application.run(context -> {
            try (FaultServer server = new FaultServer(RESET, OK)) {
                context.getBean(Checkout.class).charge(server.url());
                assertThat(server.methods()).containsExactly("POST", "POST");
            }
        });
    }

    @Test
    void aReportedEffectStopsTheRetry() {
        application.run(context -> {
            try (FaultServer server = new FaultServer(status(500))) {
                assertThatThrownBy(() -> context.getBean(Checkout.class).confirm(server.url()))
                        .hasMessageContaining("500");
                assertThat(server.received()).hasSize(1);
            }
        });
    }
}
