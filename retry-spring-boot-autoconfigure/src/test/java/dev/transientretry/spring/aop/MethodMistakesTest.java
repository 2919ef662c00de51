package dev.transientretry.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.spring.Apps;
import dev.transientretry.spring.AutoConfigureTransientRetry;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.mistakes.RetryConfigurationException;
import java.io.FileInputStream;
import java.io.Reader;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Lazy;

@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("unused")
class MethodMistakesTest {

    record Job(String state) {}

    static class Wrong {
        @TransientRetry
        private void hidden() {}

        @TransientRetry
        public static void shared() {}

        @TransientRetry
        public final void sealed() {}

        @TransientRetry("inventry")
        public void misnamed() {}

        @TransientRetry(maxAttempts = 0)
        public void never() {}

        @TransientRetry
        public void upload(FileInputStream body) {}

        @TransientRetry
        public void drain(Reader a, Stream<String> b, Iterator<String> c) {}

        @TransientRetry
        public Future<String> plainFuture() {
            return null;
        }

        @TransientRetry
        public org.reactivestreams.Publisher<String> publisher() {
            return null;
        }

        @TransientRetry(fallback = "cachd")
        public List<String> wrongName(int id) {
            return null;
        }

        @TransientRetry(fallback = "cached")
        public List<Integer> wrongParameter(String id) {
            return null;
        }

        @TransientRetry(fallback = "cached")
        public List<String> wrongReturn(int id) {
            return null;
        }

        List<Integer> cached(int id) {
            return null;
        }

        @Cacheable("jobs")
        @TransientRetry("polling")
        public Job cachedPoll() {
            return null;
        }
    }

    static final class Closed {
        @TransientRetry
        public void call() {}
    }

    static String report;

    @BeforeAll
    static void start() {
        Apps.real(Closed.class)
                .withBean(Wrong.class, Wrong::new, definition -> definition.setLazyInit(true))
                .withPropertyValues(
                        "transient-retry.policies.inventory.max-attempts=2",
                        "transient-retry.policies.polling.retry-on-result=status == 'PENDING'")
                .run(context -> report = context.getStartupFailure().getMessage());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            Wrong.hidden()                   | cannot reach a private method      | Make it a public instance method
            Wrong.shared()                   | cannot reach a static method       | Make it a public instance method
            Wrong.sealed()                   | cannot reach a final method        | Remove final
            Closed.call()                    | cannot reach a final class         | Remove final
            Wrong.misnamed()                 | no policy 'inventry'               | Did you mean inventory?
            Wrong.never()                    | max-attempts must be 1 or more     | Use a value in that range
            Wrong.upload(FileInputStream)    | can be used only once              | a Supplier, a Resource, a byte[]
            Wrong.drain(                     | type Reader                        | a Supplier
            Wrong.drain(                     | type Stream                        | a Supplier
            Wrong.drain(                     | type Iterator                      | a Supplier
            Wrong.plainFuture()              | java.util.concurrent.Future cannot | Return a CompletionStage
            Wrong.publisher()                | Publisher cannot                   | a Mono or a Flux
            Wrong.wrongName(int)             | no fallback method 'cachd'         | Did you mean cached? Declare java.util.List<java.lang.String> cachd(int) or
            Wrong.wrongParameter(String)     | has parameters that fit            | cached(java.lang.String, Throwable)
            Wrong.wrongReturn(int)           | List<java.lang.Integer>            | Declare java.util.List<java.lang.String> cached(int)
            Wrong.cachedPoll()               | it is @Cacheable                   | Move @Cacheable
            Wrong.cachedPoll()               | 'status', which Job does not have  | Name a property
            """)
    void oneReportNamesEachPlaceAndItsRemedy(String place, String problem, String remedy) {
        assertThat(report.split("\\R\\R"))
                .anySatisfy(mistake -> assertThat(mistake).containsSubsequence(place, problem, remedy));
    }

    static class Extra implements Runnable {
        @Override
        public void run() {}

        @TransientRetry
        public void notOnTheInterface() {}
    }

    @Test
    void anInterfaceProxyCannotReachAMethodOutsideItsInterfaces() {
        Apps.real(Extra.class)
                .withPropertyValues("spring.aop.proxy-target-class=false")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("notOnTheInterface()", "Add it to an interface"));
    }

    @Test
    void aspectjModeWithNoWeaverStopsStartUp() {
        Apps.real(Extra.class)
                .withPropertyValues("transient-retry.mode=aspectj")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("Extra", "has not been woven", "-javaagent"));
    }

    static class Caller {
        @Autowired
        @Lazy
        Caller self;

        @TransientRetry
        public void retried() {}

        @TransientRetry
        public void alsoRetried() {
            retried();
        }

        public void direct() {
            retried();
        }

        public Runnable inLambda() {
            return () -> retried();
        }

        public Runnable byReference() {
            return this::retried;
        }

        public void throughTheProxy() {
            self.retried();
        }
    }

    @Test
    void eachSelfCallFromAnUnadvisedMethodIsNamed(CapturedOutput output) {
        Apps.real(Caller.class).run(context -> assertThat(context).hasNotFailed());
        assertThat(output)
                .contains("Caller.direct calls Caller.retried", "Caller.inLambda calls", "Caller.byReference calls")
                .doesNotContain("alsoRetried calls", "throughTheProxy");
    }

    static class Eager {
        Eager(Extra extra) {
            extra.notOnTheInterface();
        }
    }

    @Test
    void aCallDuringStartUpDoesNotRunUnderAWrongPolicy() {
        Apps.real(Extra.class, Eager.class)
                .withPropertyValues("transient-retry.defaults.timeout=5")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("has no unit"));
    }

    @Test
    void theReportTakesThePlaceOfAStackTraceEvenWithLazyInitialisation(CapturedOutput output) {

        SpringApplication application = new SpringApplication(Closed.class, Launch.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        assertThatThrownBy(() -> application.run(
                        "--spring.main.lazy-initialization=true", "--transient-retry.defaults.max-retries=3"))
                .isInstanceOf(RetryConfigurationException.class);
        assertThat(output)
                .contains("APPLICATION FAILED TO START", "found 2 mistakes", "Use max-attempts", "final class");
    }

    @AutoConfigureTransientRetry
    static class Launch {}
}
