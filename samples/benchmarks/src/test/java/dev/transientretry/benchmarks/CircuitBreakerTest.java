package dev.transientretry.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Outcome;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import java.net.ConnectException;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** Our annotation and Resilience4j's circuit breaker on one method. This module is the one that has both. */
class CircuitBreakerTest {

    static class Rates {

        private final Callable<String> source;

        Rates(Callable<String> source) {
            this.source = source;
        }

        @CircuitBreaker(name = "rates")
        @TransientRetry
        public String latest() throws Exception {
            return source.call();
        }
    }

    final AtomicInteger requests = new AtomicInteger();

    /** The breaker opens after two failures. */
    ConfigurableApplicationContext start(String... properties) {
        Callable<String> down = () -> {
            requests.incrementAndGet();
            throw new ConnectException();
        };
        return Applications.of(Library.OURS, false, "io.github.resilience4j.springboot.circuitbreaker")
                .sources(Rates.class, VirtualTime.class, RetryRecorder.class)
                .initializers(context -> context.getBeanFactory().registerSingleton("source", down))
                .properties(
                        "resilience4j.circuitbreaker.instances.rates.sliding-window-size=2",
                        "resilience4j.circuitbreaker.instances.rates.minimum-number-of-calls=2")
                .properties(properties)
                .run();
    }

    @Test
    void byDefaultTheBreakerIsOutsideAndCountsWholeCalls() {
        try (ConfigurableApplicationContext context = start()) {
            Rates rates = context.getBean(Rates.class);
            assertThatThrownBy(rates::latest).isInstanceOf(ConnectException.class);
            assertThatThrownBy(rates::latest).isInstanceOf(ConnectException.class);
            assertThatThrownBy(rates::latest).isInstanceOf(CallNotPermittedException.class);
            assertThat(requests).hasValue(8);
        }
    }

    @Test
    void withALowerOrderItIsInsideAndItsOpeningEndsTheRetries() {
        try (ConfigurableApplicationContext context = start("transient-retry.order=2147483642")) {
            assertThatThrownBy(context.getBean(Rates.class)::latest).isInstanceOf(CallNotPermittedException.class);
            assertThat(requests).hasValue(2);
            context.getBean(RetryRecorder.class).assertLastCall("default", Outcome.PERMANENT, 3);
        }
    }
}
