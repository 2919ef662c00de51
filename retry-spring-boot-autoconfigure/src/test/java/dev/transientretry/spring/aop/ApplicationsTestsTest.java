package dev.transientretry.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.RetryContext;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.AutoConfigureTransientRetry;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.watch.Watchers;
import java.net.http.HttpClient;
import java.util.stream.Stream;
import javax.sql.DataSource;
import okhttp3.OkHttpClient;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.boot.restclient.RestTemplateBuilder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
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

    static Stream<Object> mocksAndSpies() {
        return Stream.concat(
                Stream.of(
                                RestTemplate.class,
                                RestTemplateBuilder.class,
                                RestClient.class,
                                RestClient.Builder.class,
                                WebClient.class,
                                WebClient.Builder.class,
                                OkHttpClient.class,
                                HttpClient.class,
                                CloseableHttpClient.class,
                                JpaTransactionManager.class,
                                DataSource.class,
                                JdbcTemplate.class,
                                DatabaseClient.class,
                                ThreadPoolTaskExecutor.class)
                        .map(Mockito::mock),
                Stream.of(RestClient.create(), WebClient.create(), new RestTemplate(), new OkHttpClient())
                        .map(Mockito::spy));
    }

    @Test
    void mocksAndSpiesCanBeBeans() {
        mocksAndSpies()
                .forEach(mock -> Apps.real()
                        .withBean("client", Object.class, () -> mock)
                        .run(context -> assertThat(context.getBean("client")).isSameAs(mock)));
    }

    @Test
    void watchersLeaveMocksAndSpiesAlone() {
        Apps.real()
                .run(context -> mocksAndSpies().forEach(mock -> {
                    assertThat(context.getBean(Watchers.class).postProcessAfterInitialization(mock, "client"))
                            .isSameAs(mock);
                    Mockito.verifyNoInteractions(mock);
                }));
    }
}
