package dev.transientretry.spring.aop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.Outcome;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryListener;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import io.vavr.control.Try;
import jakarta.annotation.PostConstruct;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.samples.Clinic;
import org.springframework.util.SerializationUtils;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.Mono;

/** Arguments, results, failures and beans of the shapes that applications have. Each works, or stops start-up. */
class ShapesTest {

    record Upload(String name, InputStream content) {}

    static class Service implements Serializable {
        @TransientRetry
        public String send(ByteBuffer body) {
            String sent = UTF_8.decode(body).toString();
            Apps.succeedOn(3);
            return sent;
        }

        @TransientRetry
        public int take(Object anything) {
            return Apps.succeedOn(2);
        }

        @TransientRetry(fallback = "explain")
        public Try<Object> attempt(Callable<Object> work) {
            return Try.ofCallable(work);
        }

        Try<Object> explain(Callable<Object> work, UncheckedIOException failure) {
            return Try.success(failure.getCause().getMessage());
        }

        @TransientRetry
        public Mono<Object> both(Mono<Object> one, Mono<Object> other) {
            return Mono.zipDelayError(one, other).map(pair -> pair.getT1());
        }

        @TransientRetry(fallback = "spare")
        public String get(String sku) {
            throw Apps.refused();
        }

        String spare(Object sku) {
            return "wide";
        }

        String spare(String sku) {
            return "narrow";
        }

        String spare(CharSequence sku) {
            return "between";
        }

        @TransientRetry
        public void fail(IOException failure) throws IOException {
            throw failure;
        }
    }

    private static void with(ThrowingConsumer<Service> test) {
        Apps.virtual(Service.class).run(context -> test.accept(context.getBean(Service.class)));
    }

    @Test
    void everyAttemptReadsABufferFromWhereItStood() {
        with(service ->
                assertThat(service.send(UTF_8.encode("a body").position(2))).isEqualTo("body"));
    }

    @Test
    void aStreamThatTheDeclaredTypesHideStopsTheRetry() {
        with(service -> {
            assertThat(service.take(Map.of("name", List.of("plain")))).isEqualTo(2);
            assertThatThrownBy(() -> service.take(Map.of("file", new Upload("a", InputStream.nullInputStream()))))
                    .isInstanceOf(UncheckedIOException.class);
        });
    }

    @Test
    void aFailedTryIsJudgedByItsFailure() {
        with(service -> {
            assertThat(service.attempt(() -> Apps.succeedOn(3)).get()).isEqualTo(3);
            assertThat(service.attempt(() -> Apps.succeedOn(99)).get()).isEqualTo("refused");
            assertThat(service.attempt(() -> {
                                throw new IllegalStateException(
                                        "attempt " + RetryContext.current().attempt());
                            })
                            .getCause())
                    .hasMessage("attempt 1");
        });
    }

    @Test
    void severalFailuresInOneAreRetriedOnlyIfAllAreTransient() {
        AtomicInteger runs = new AtomicInteger();
        Mono<Object> refused = Mono.fromSupplier(() -> Apps.succeedOn(3));
        Mono<Object> broken = Mono.error(() -> new IllegalStateException("run " + runs.incrementAndGet()));
        with(service -> {
            assertThat(service.both(refused, refused).block()).isEqualTo(3);
            assertThatThrownBy(service.both(refused, broken)::block).hasMessageContaining("Multiple");
        });
        assertThat(runs).hasValue(1);
    }

    @Test
    void theNarrowestFallbackWins() {
        with(service -> assertThat(service.get("tea")).isEqualTo("narrow"));
    }

    @Test
    void aFailureWithABrokenMessageReachesTheCaller() {
        IOException failure = new IOException() {
            @Override
            public String getMessage() {
                throw new IllegalStateException();
            }
        };
        with(service ->
                assertThat((Object) catchThrowable(() -> service.fail(failure))).isSameAs(failure));
    }

    @Test
    void aSerialisedBeanIsStillRetried() {
        Apps.virtual(Service.class)
                .withInitializer(context -> context.setId("shapes"))
                .run(context -> {
                    ((DefaultListableBeanFactory) context.getBeanFactory()).setSerializationId("shapes");
                    assertThat(SerializationUtils.clone(context.getBean(Service.class))
                                    .take("anything"))
                            .isEqualTo(2);
                });
    }

    @Test
    void aClassAmongSpringsSamplesIsRetried() {
        Apps.virtual(Clinic.class)
                .run(context ->
                        assertThat(context.getBean(Clinic.class).visit()).isEqualTo(2));
    }

    static class Warmer {
        private final Service service;

        Warmer(Service service) {
            this.service = service;
        }

        @PostConstruct
        void warmUp() {
            assertThat(service.take("anything")).isEqualTo(2);
        }
    }

    static class Listener implements RetryListener {
        final List<Outcome> heard = new ArrayList<>();

        Listener(Warmer unused) {}

        @Override
        public void onEnd(EndEvent event) {
            heard.add(event.outcome());
        }
    }

    @Test
    void aListenerMayNeedABeanThatMakesARetriedCallWhileItIsMade() {
        for (ApplicationContextRunner app : List.of(
                Apps.virtual(Listener.class, Warmer.class, Service.class),
                Apps.virtual(Service.class, Warmer.class, Listener.class))) {
            app.run(context -> {
                context.getBean(Service.class).take("anything");
                assertThat(context.getBean(Listener.class).heard).containsExactly(Outcome.SUCCESS_AFTER_RETRY);
            });
        }
    }

    static class Mistaken {
        @TransientRetry
        public void upload(List<Upload> files) {}

        @TransientRetry
        public void download(OutputStream to) {}

        @TransientRetry
        @PostConstruct
        public void start() {}

        @TransientRetry
        public DeferredResult<String> defer() {
            return new DeferredResult<>();
        }

        @TransientRetry(fallback = "spare")
        public void get(String sku) {}

        void spare(String sku) {}

        void spare(int sku, IOException failure) {}
    }

    @Test
    void whatCannotWorkStopsStartUp() {
        Apps.virtual(Mistaken.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "holds the type InputStream",
                                "of type OutputStream",
                                "past the proxy",
                                "DeferredResult cannot be followed",
                                "spare(int, IOException) fits no annotated method"));
    }

    static class Job {
        @TransientRetry
        @SchedulerLock(name = "job", lockAtLeastFor = "1m")
        public Integer run() {
            return Apps.succeedOn(2);
        }
    }

    @EnableSchedulerLock(defaultLockAtMostFor = "5m")
    static class LockInside {}

    @EnableSchedulerLock(defaultLockAtMostFor = "5m", order = 0)
    static class LockOutside {}

    @Test
    void aSchedulerLockMustBeHeldForTheWholeCall() {
        AtomicBoolean held = new AtomicBoolean();
        LockProvider locks = asked -> held.getAndSet(true) ? Optional.empty() : Optional.of(() -> {});
        Apps.virtual(Job.class, LockInside.class)
                .withBean(LockProvider.class, () -> locks)
                .run(context ->
                        assertThat(context).getFailure().hasMessageContaining("@EnableSchedulerLock(order = 0)"));
        Apps.virtual(Job.class, LockOutside.class)
                .withBean(LockProvider.class, () -> locks)
                .run(context -> assertThat(context.getBean(Job.class).run()).isEqualTo(2));
    }
}
