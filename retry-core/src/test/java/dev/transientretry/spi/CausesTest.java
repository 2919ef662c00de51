package dev.transientretry.spi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Fault;
import dev.transientretry.internal.fault.BuiltInFaults;
import java.net.ConnectException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class CausesTest {

    @Test
    void everyLinkOfEveryCyclicChainIsFound() {
        for (int length = 2; length <= 24; length++) {
            for (int loopsTo = 0; loopsTo < length - 1; loopsTo++) {
                List<Throwable> links = Stream.<Throwable>generate(RuntimeException::new)
                        .limit(length)
                        .toList();
                for (int i = 0; i < length; i++) {
                    links.get(i).initCause(links.get(i + 1 < length ? i + 1 : loopsTo));
                }
                assertThat(Causes.of(links.get(0)))
                        .startsWith(links.toArray(Throwable[]::new))
                        .hasSizeLessThan(3 * length);
            }
        }
    }

    @Test
    void aCyclicChainIsClassifiedByItsLinks() {
        Throwable refused = new ConnectException();
        Throwable wrapper = new IllegalStateException("wrapper", refused);
        refused.initCause(wrapper);
        assertThat(BuiltInFaults.of(wrapper).kind()).isEqualTo(Fault.Kind.NOT_EXECUTED);
    }

    @Test
    void aCauseTenThousandWrappersDeepIsFound() {
        Throwable failure = new ConnectException();
        for (int depth = 0; depth < 10_000; depth++) {
            failure = new IllegalStateException("wrapper", failure);
        }
        assertThat(BuiltInFaults.of(failure).kind()).isEqualTo(Fault.Kind.NOT_EXECUTED);
    }

    @Test
    void aChainThatNeverEndsIsNotTransient() {
        assertThat(BuiltInFaults.of(new Endless()).isTransient()).isFalse();
    }

    @SuppressWarnings("serial")
    private static final class Endless extends Exception {

        Endless() {
            super(null, null, false, false);
        }

        @Override
        public synchronized Throwable getCause() {
            return new Endless();
        }
    }
}
