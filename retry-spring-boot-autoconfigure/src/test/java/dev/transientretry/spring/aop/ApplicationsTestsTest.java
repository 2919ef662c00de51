package dev.transientretry.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.AutoConfigureTransientRetry;
import dev.transientretry.spring.TransientRetry;
import okhttp3.OkHttpClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.web.client.RestTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What applications do in their own tests. */
@SpringJUnitConfig(ApplicationsTestsTest.Prices.class)
@AutoConfigureTransientRetry
@SuppressWarnings("removal")
class ApplicationsTestsTest {

    static class Prices {
        @TransientRetry
        public Mono<String> price(String sku) {
            return Mono.just("live");
        }

        @TransientRetry
        public String key() {
            return RetryContext.current().attempt() + " "
                    + RetryContext.current().idempotencyKey();
        }
    }

    @MockitoSpyBean
    Prices prices;

    @Test
    void aSpyOfAReactiveMethodCanBeStubbedAndVerified() {
        Mockito.doReturn(Mono.error(Apps.refused()), Mono.just("stubbed"))
                .when(prices)
                .price("tea");
        Mockito.when(prices.price("milk")).thenReturn(Mono.just("also stubbed"));

        assertThat(Flux.concat(prices.price("tea"), prices.price("milk"), prices.price("jam"))
                        .collectList()
                        .block())
                .containsExactly("stubbed", "also stubbed", "live");
        Mockito.verify(prices, Mockito.times(2)).price("tea");
    }

    @Test
    void anAnnotatedMethodHasAContextWhereNothingRetriesIt() {
        assertThat(new Prices().key()).matches("1 [-0-9a-f]{36}");
        assertThatThrownBy(RetryContext::current).isInstanceOf(IllegalStateException.class);
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                RestTemplate.class,
                RestTemplateBuilder.class,
                OkHttpClient.class,
                JpaTransactionManager.class,
                ThreadPoolTaskExecutor.class
            })
    void anApplicationStartsWithAMockAsABean(Class<?> type) {
        Object mock = Mockito.mock(type);
        Apps.real()
                .withBean("client", Object.class, () -> mock)
                .run(context -> assertThat(context.getBean("client")).isSameAs(mock));
    }
}
