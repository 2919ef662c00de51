package dev.transientretry.spring.aop;

import static dev.transientretry.spring.Apps.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;

class FallbackTest {

    static class Overloads {
        private final String state = String.valueOf("real bean".toCharArray());

        @TransientRetry(fallback = "instead", retryOn = RuntimeException.class)
        public CharSequence fetch(int id, Exception failure) throws Exception {
            throw failure;
        }

        @SuppressWarnings("unused")
        private String instead(int id, Exception given, IOException failure) {
            return "io " + id + " on the " + state;
        }

        String instead(int id, Exception given, ConnectException failure) {
            return "connect";
        }

        String instead(int id, Exception given, IllegalStateException failure) throws TimeoutException {
            throw new TimeoutException("from the fallback");
        }
    }

    @Test
    void theNarrowestOverloadAnswersAndWithNoneTheFailureIsThrown() {
        Apps.virtual(Overloads.class).run(context -> {
            Overloads bean = context.getBean(Overloads.class);
            assertThat(bean.fetch(7, new ConnectException())).isEqualTo("connect");
            assertThat(bean.fetch(7, new SocketException())).isEqualTo("io 7 on the real bean");
            assertThatThrownBy(() -> bean.fetch(7, new IllegalStateException())).hasMessage("from the fallback");
            assertThatThrownBy(() -> bean.fetch(7, new IllegalArgumentException()))
                    .isInstanceOf(IllegalArgumentException.class);
        });
    }

    abstract static class Repository<T> {
        @TransientRetry(fallback = "cached")
        public List<T> find(T example) {
            throw refused();
        }

        @TransientRetry(fallback = "same")
        public <R> R echo(R value) {
            throw refused();
        }

        <R> R same(R value) {
            return value;
        }
    }

    static class Names extends Repository<String> {
        @SuppressWarnings("NonApiType") // A narrower return type is the point.
        ArrayList<String> cached(String example, Throwable failure) {
            return new ArrayList<>(List.of(example));
        }
    }

    @Test
    void genericTypesResolve() {
        Apps.virtual(Names.class).run(context -> {
            assertThat(context.getBean(Names.class).find("a")).containsExactly("a");
            assertThat(context.getBean(Names.class).echo(5)).isEqualTo(5);
        });
    }

    @EnableCaching
    static class Prices {
        final AtomicInteger runs = new AtomicInteger();

        @Bean
        static CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }

        @Cacheable("prices")
        @TransientRetry(fallback = "unknown")
        public String price(String sku) {
            if (runs.incrementAndGet() <= 5) {
                throw refused();
            }
            return "price of run " + runs.get();
        }

        String unknown(String sku) {
            return "unknown";
        }
    }

    @Test
    void aFallbacksValueIsNotCachedAndASuccessIs() {
        Apps.virtual(Prices.class)
                .run(context -> assertThat(Stream.generate(
                                        () -> context.getBean(Prices.class).price("a"))
                                .limit(3))
                        .containsExactly("unknown", "price of run 6", "price of run 6"));
    }

    @TransientRetry(fallback = "offline")
    static class Whole {
        public String one() {
            throw refused();
        }

        public String offline() {
            return "offline";
        }
    }

    @Test
    void aClassesFallbackIsNotItselfRetried() {
        Apps.virtual(Whole.class)
                .run(context -> assertThat(context.getBean(Whole.class).one()).isEqualTo("offline"));
    }

    @Test
    void withRetryOffACallMakesOneAttemptAndStillHasAContext() {
        Apps.virtual(Whole.class)
                .withPropertyValues("transient-retry.enabled=off", "transient-retry.defaults.max-attempts=nonsense")
                .run(context -> {
                    assertThatThrownBy(context.getBean(Whole.class)::one).isInstanceOf(UncheckedIOException.class);
                    assertThat(context.getBean(Retriers.class)
                                    .get("anything")
                                    .call(() -> RetryContext.current().attempt()))
                            .isOne();
                    assertThat(context.getBean(VirtualTime.class).waits()).isEmpty();
                });
    }
}
