package dev.transientretry.spring.aop;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.RetryRecorder;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.ResponseEntity;

class AttributesTest {

    static class Service {

        @TransientRetry(retryOnlyOn = IllegalStateException.class, maxAttempts = 3)
        public void only(RuntimeException failure) {
            throw failure;
        }

        @TransientRetry(
                value = "${shop.policy}",
                delay = "${shop.delay:1s}",
                multiplier = 3,
                maxDelay = "5s",
                timeout = "10s",
                maxAttempts = 9)
        public void paced() {
            throw Apps.refused();
        }

        @TransientRetry(
                fallback = "instead",
                fallbackOn = IllegalArgumentException.class,
                abortOn = NumberFormatException.class)
        public String answered(String sku, RuntimeException failure) {
            throw failure;
        }

        String instead(IllegalArgumentException first, String sku, RuntimeException failure) {
            return "first " + sku;
        }

        String instead(IllegalArgumentException alone) {
            return "never, since another overload takes the arguments too";
        }

        String instead(RuntimeException alone) {
            return "alone " + alone.getClass().getSimpleName();
        }

        @TransientRetry(fallback = "instead")
        public int count() {
            throw Apps.refused();
        }

        int instead(UncheckedIOException alone) {
            return 7;
        }
    }

    static class Wrong {
        @TransientRetry(retryOn = IllegalStateException.class, abortOn = Exception.class)
        public void shadowed() {}

        @TransientRetry(retryOn = IOException.class, retryOnlyOn = IllegalStateException.class)
        public void both() {}

        @TransientRetry(fallbackOn = IOException.class)
        public void unanswered() {}

        @TransientRetry(delay = "500", timeout = "${unset}")
        public void unclear() {}
    }

    private final ApplicationContextRunner app = Apps.virtual(Service.class)
            .withPropertyValues("shop.policy=steady", "transient-retry.policies.steady.backoff.type=constant");

    @Test
    void retryOnlyOnRetriesNothingElseAndRepeatsNoEffect() {
        app.run(context -> {
            Service service = context.getBean(Service.class);
            RetryRecorder recorder = context.getBean(RetryRecorder.class);

            assertThatThrownBy(() -> service.only(new RuntimeException(new IllegalStateException())));
            recorder.assertLastCall("default", Outcome.EXHAUSTED, 3);
            assertThatThrownBy(() -> service.only(Apps.refused()));
            recorder.assertLastCall("default", Outcome.PERMANENT, 1);

            Retrier retrier = Retrier.of(RetryPolicy.builder()
                    .retryOnlyOn(IllegalStateException.class)
                    .listener(recorder)
                    .build());
            assertThatThrownBy(() -> retrier.run(() -> {
                RetryContext.current().recordEffect("a charge");
                throw new IllegalStateException();
            }));
            recorder.assertLastCall("default", Outcome.UNSAFE, 1);
            retrier.call(() -> ResponseEntity.status(503).build());
            recorder.assertLastCall("default", Outcome.PERMANENT, 1);
        });
    }

    @Test
    void waitsAreWrittenInlineAndTheirPlaceholdersFollowAReload() {
        app.withPropertyValues("transient-retry.policies.steady.backoff.jitter=none")
                .run(context -> {
                    RetryRecorder recorder = context.getBean(RetryRecorder.class);
                    assertThatThrownBy(context.getBean(Service.class)::paced);
                    recorder.assertWaits("steady", ofSeconds(1), ofSeconds(3), ofSeconds(5));

                    recorder.reset();
                    org.springframework.boot.test.util.TestPropertyValues.of("shop.delay=4s")
                            .applyTo(context.getSourceApplicationContext());
                    context.getBean(Retriers.class).reload();
                    assertThatThrownBy(context.getBean(Service.class)::paced);
                    recorder.assertWaits("steady", ofSeconds(4), ofSeconds(5));
                });
    }

    @Test
    void aFallbackTakesTheFailureFirstOrAloneAndAnswersWhatIsListed() {
        app.run(context -> {
            Service service = context.getBean(Service.class);

            assertThat(service.answered("tea", new IllegalArgumentException())).isEqualTo("first tea");
            assertThat(service.answered("jam", new NumberFormatException())).isEqualTo("first jam");
            assertThat(service.answered("tea", Apps.refused())).isEqualTo("alone UncheckedIOException");
            assertThatThrownBy(() -> service.answered("tea", new IllegalStateException()))
                    .isInstanceOf(IllegalStateException.class);
            assertThat(service.count()).isEqualTo(7);
        });
    }

    @Test
    void attributesThatCannotWorkStopStartUp() {
        Apps.real(Wrong.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "IllegalStateException can never be retried, since abort-on has Exception",
                                "no effect beside retry-only-on",
                                "fallbackOn, but no fallback",
                                "'500' has no unit",
                                "a placeholder in '${unset}' is not set"));
    }

    @Test
    void anAnnotationMayNarrowTheListsOfItsPolicy() {
        app.withPropertyValues("transient-retry.defaults.retry-on=java.lang.NumberFormatException")
                .run(context -> assertThat(context).hasNotFailed());
    }
}
