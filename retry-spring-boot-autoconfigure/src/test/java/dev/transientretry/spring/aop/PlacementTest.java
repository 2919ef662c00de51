package dev.transientretry.spring.aop;

import static dev.transientretry.spring.Apps.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.transientretry.Outcome;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.site.SiteRegistry;
import dev.transientretry.test.RetryRecorder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.AliasFor;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Wherever the annotation stands, and however the bean is proxied, the attempts are the same. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class PlacementTest {

    @org.junit.jupiter.params.Parameter
    boolean classProxies;

    static final AtomicInteger RUNS = new AtomicInteger();

    static String fail() {
        RUNS.incrementAndGet();
        throw refused();
    }

    interface Api<T> {
        T fetch(T key);
    }

    interface AnnotatedMethodApi extends Api<String> {
        @Override
        @TransientRetry(maxAttempts = 3)
        String fetch(String key);
    }

    @TransientRetry(maxAttempts = 3)
    interface AnnotatedApi extends Api<String> {}

    @Retention(RetentionPolicy.RUNTIME)
    @TransientRetry
    @interface Patient {
        @AliasFor(annotation = TransientRetry.class, attribute = "maxAttempts")
        int tries();
    }

    static class Plain implements Api<String> {
        @Override
        public String fetch(String key) {
            return fail();
        }
    }

    static class OnInterfaceMethod extends Plain implements AnnotatedMethodApi {}

    static class OnInterface extends Plain implements AnnotatedApi {
        public String other() {
            return fail();
        }
    }

    static class OnMethod implements Api<String> {
        @Override
        @TransientRetry(maxAttempts = 3)
        public String fetch(String key) {
            return fail();
        }
    }

    static class OnSuperclassMethod extends OnMethod {
        @Override
        public String fetch(String key) {
            return super.fetch(key);
        }
    }

    @TransientRetry(maxAttempts = 9)
    static class Nine extends Plain {}

    @TransientRetry(maxAttempts = 3)
    static class ClassOverSuperclass extends Nine {
        @Override
        public String toString() {
            return RUNS.get() < 0 ? fail() : "named";
        }
    }

    static class OnSuperclass extends ClassOverSuperclass {}

    @TransientRetry(maxAttempts = 9)
    static class MethodOverClass extends OnMethod {}

    @Patient(tries = 3)
    static class Composed extends Plain {}

    ApplicationContextRunner app(Class<?>... beans) {
        return Apps.virtual(beans).withPropertyValues("spring.aop.proxy-target-class=" + classProxies);
    }

    @SuppressWarnings("unchecked")
    static int attempts(Object api) {
        RUNS.set(0);
        assertThatThrownBy(() -> ((Api<String>) api).fetch("key")).isInstanceOf(UncheckedIOException.class);
        return RUNS.get();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                OnInterfaceMethod.class,
                OnInterface.class,
                OnMethod.class,
                OnSuperclassMethod.class,
                ClassOverSuperclass.class,
                OnSuperclass.class,
                MethodOverClass.class,
                Composed.class
            })
    void theMostSpecificAnnotationWins(Class<?> bean) {
        app(bean).run(context -> {
            assertThat(AopUtils.isCglibProxy(context.getBean(Api.class))).isEqualTo(classProxies);
            assertThat(attempts(context.getBean(Api.class))).isEqualTo(3);
            assertThat(context.getBean(SiteRegistry.class).all())
                    .extracting(each -> each.site().method())
                    .containsExactly(bean.getSimpleName() + ".fetch");
        });
    }

    @Test
    void twoClassesThatShareAMethodKeepTheirOwnPolicies() {
        app().withBean("three", Composed.class)
                .withBean("nine", Nine.class)
                .run(context -> assertThat(List.of(
                                attempts(context.getBean("three")),
                                attempts(context.getBean("nine")),
                                attempts(context.getBean("three"))))
                        .containsExactly(3, 9, 3));
    }

    @Test
    void aLambdaThatImplementsAnAnnotatedInterfaceIsRetried() {
        app().withBean(AnnotatedApi.class, () -> key -> fail())
                .run(context -> assertThat(attempts(context.getBean(AnnotatedApi.class)))
                        .isEqualTo(3));
    }

    static class Twice {
        @Bean
        AnnotatedApi original() {
            return new OnInterface();
        }

        @Bean
        AnnotatedApi alias(@Qualifier("original") AnnotatedApi original) {
            return original;
        }
    }

    @Test
    void aBeanExposedTwiceIsAdvisedOnce() {
        app(Twice.class)
                .withPropertyValues("transient-retry.defaults.nested=retry")
                .run(context -> {
                    assertThat(attempts(context.getBean("alias"))).isEqualTo(3);
                    assertThat(context.getBean(RetryRecorder.class).calls("default"))
                            .hasSize(1);
                });
    }

    public interface Remote {
        @GetExchange("/stock")
        @TransientRetry(maxAttempts = 3, fallback = "unknown")
        String stock();

        default String unknown() {
            return "unknown";
        }
    }

    @Test
    void anHttpInterfaceClientIsRetriedAndStillInjectableByType() throws IOException {
        int closedPort;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }
        RestClient client = RestClient.builder()
                .requestFactory(new org.springframework.http.client.SimpleClientHttpRequestFactory())
                .baseUrl("http://127.0.0.1:" + closedPort)
                .build();
        app().withBean(
                        Remote.class,
                        () -> HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client))
                                .build()
                                .createClient(Remote.class))
                .run(context -> {
                    assertThat(context.getBean(Remote.class).stock()).isEqualTo("unknown");
                    context.getBean(RetryRecorder.class).assertLastCall("default", Outcome.EXHAUSTED, 3);
                    assertThat(context.getBean(RetryRecorder.class)
                                    .calls("default")
                                    .get(0)
                                    .method())
                            .isEqualTo("Remote.stock");
                });
    }

    @Test
    void prototypeBeansShareOnePlanAndStayCollectable() {
        app().withBean(OnMethod.class, OnMethod::new, definition -> definition.setScope("prototype"))
                .run(context -> {
                    Object bean = context.getBean(Api.class);
                    assertThat(attempts(bean) + attempts(context.getBean(Api.class)))
                            .isEqualTo(6);
                    assertThat(context.getBean(SiteRegistry.class).all()).hasSize(1);
                    WeakReference<Object> target = new WeakReference<>(AopProxyUtils.getSingletonTarget(bean));
                    bean = null;
                    await().until(() -> {
                        System.gc();
                        return target.get() == null;
                    });
                });
    }
}
