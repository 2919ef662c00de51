package dev.transientretry.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Fault;
import dev.transientretry.Fault.Kind;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spi.HttpExchange;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.MalformedURLException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.MalformedInputException;
import java.nio.file.NoSuchFileException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@SuppressWarnings("serial")
class BuiltInFaultsTest {

    /** An application's own words, which happen to be a library's too. */
    static final class Shop {
        static final class TimeoutException extends RuntimeException {}

        static final class ConnectException extends RuntimeException {}

        static final class BindException extends Exception {}

        static final class OptimisticLockException extends RuntimeException {}

        static final class PoolTimeoutException extends RuntimeException {}

        static final class CancellationException extends RuntimeException {}

        static final class StopRetryException extends RuntimeException {}

        static final class AttemptTimeoutException extends RuntimeException {}

        static final class FileNotFoundException extends RuntimeException {}

        static final class ParseException extends RuntimeException {}

        static final class AbortedException extends RuntimeException {}

        private Shop() {}
    }

    /** The exceptions of a client that we never tried. */
    static final class AcmeConnectTimeoutException extends SocketTimeoutException {}

    static final class AcmeConnectionTimeoutException extends IOException {}

    static final class MalformedChunkException extends IOException {}

    static final class JsonParseException extends IOException {}

    static Stream<Throwable> notExecuted() {
        return Stream.of(
                new ConnectException(),
                new UnknownHostException(),
                new NoRouteToHostException(),
                new SocketTimeoutException("Connect timed out"),
                new HttpConnectTimeoutException("timed out"),
                new AcmeConnectTimeoutException(),
                new ConnectException().initCause(new ClosedChannelException()),
                new SSLHandshakeException("Remote host terminated the handshake").initCause(new EOFException()),
                new IOException("stream was reset: REFUSED_STREAM"),
                new IOException("Server returned HTTP response code: 429 for URL: http://localhost/"),
                new CompletionException(new UncheckedIOException(new IOException(new ConnectException()))));
    }

    static Stream<Throwable> maybeExecuted() {
        ConnectException afterOwnRetry = new ConnectException();
        afterOwnRetry.addSuppressed(new SocketException("Connection reset"));
        return Stream.of(
                new IOException(),
                new TimeoutException(),
                new SocketTimeoutException("Read timed out"),
                new SocketTimeoutException("timeout").initCause(new SocketException("Socket closed")),
                new InterruptedIOException("timeout"),
                new SSLException("Connection reset"),
                new AcmeConnectionTimeoutException(),
                new MalformedChunkException(),
                new JsonParseException().initCause(new SocketException("Connection reset")),
                afterOwnRetry);
    }

    static Stream<Throwable> permanent() {
        return Stream.of(
                new IllegalArgumentException(),
                new FileNotFoundException(),
                new NoSuchFileException("file"),
                new MalformedURLException(),
                new MalformedInputException(1),
                new JsonParseException(),
                new SSLPeerUnverifiedException("wrong name"),
                new SSLHandshakeException("Received fatal alert: protocol_version"),
                new IOException(new SSLHandshakeException("PKIX").initCause(new CertificateException())),
                new IOException("Server returned HTTP response code: 400 for URL: http://localhost/"));
    }

    static Stream<Class<?>> businessExceptions() {
        return Stream.of(Shop.class.getDeclaredClasses());
    }

    @ParameterizedTest
    @MethodSource("notExecuted")
    void aRequestThatNeverRanIsNotExecuted(Throwable failure) {
        assertThat(classify(failure).kind()).isEqualTo(Kind.NOT_EXECUTED);
    }

    @ParameterizedTest
    @MethodSource("maybeExecuted")
    void otherInputAndOutputFailuresMayHaveBeenExecuted(Throwable failure) {
        assertThat(classify(failure).kind()).isEqualTo(Kind.MAYBE_EXECUTED);
    }

    @ParameterizedTest
    @MethodSource("permanent")
    void whatWouldFailTheSameWayIsPermanent(Throwable failure) {
        assertThat(classify(failure).kind()).isEqualTo(Kind.PERMANENT);
    }

    @ParameterizedTest
    @MethodSource("businessExceptions")
    void aBusinessExceptionWithAnUnluckyNameSaysNothingAndHidesNothing(Class<? extends Throwable> type)
            throws Exception {
        Throwable failure = type.getDeclaredConstructor().newInstance();
        assertThat(classify(failure).origin()).isEqualTo(Fault.Origin.UNRECOGNISED);
        assertThat(classify(failure.initCause(new SocketException())).kind()).isEqualTo(Kind.MAYBE_EXECUTED);
    }

    @Test
    void anInterruptInsideAnInputFailureIsACancellation() {
        assertThat(classify(new IOException(new InterruptedException())).origin())
                .isEqualTo(Fault.Origin.CANCELLATION);
    }

    @ParameterizedTest
    @CsvSource({
        "503, Date: today, MAYBE_EXECUTED",
        "503, Retry-After: 1, NOT_EXECUTED",
        "503, retry-after-ms: 10, NOT_EXECUTED",
        "503, Retry-After: 5|Via: 1.1 varnish, MAYBE_EXECUTED",
        "503, Retry-After: 5|Server: Varnish, MAYBE_EXECUTED",
        "503, Retry-After: 5|Server: istio-envoy, MAYBE_EXECUTED",
        "408, Date: today, MAYBE_EXECUTED",
        "425, Date: today, NOT_EXECUTED",
        "429, Via: 1.1 gateway, NOT_EXECUTED",
        "502, Retry-After: 1, MAYBE_EXECUTED",
        "501, Retry-After: 1, PERMANENT",
        "520, Server: cloudflare, MAYBE_EXECUTED",
        "524, Server: cloudflare, MAYBE_EXECUTED",
        "525, Server: cloudflare, PERMANENT"
    })
    void aStatusIsJudgedWithItsHeaders(int status, String headers, Kind kind) {
        assertThat(answer(RetryPolicy.builder(), status, headers).kind()).isEqualTo(kind);
    }

    @Test
    void aPolicyChoosesTheStatusesThatItTrusts() {
        RetryPolicy.Builder trusting = RetryPolicy.builder().refusedStatus(503);

        assertThat(answer(trusting, 503, "Via: 1.1 gateway").kind()).isEqualTo(Kind.NOT_EXECUTED);
        assertThat(answer(trusting, 429, "Date: today").kind()).isEqualTo(Kind.MAYBE_EXECUTED);
    }

    @ParameterizedTest
    @CsvSource({
        "retry-after-ms: 1500|Retry-After: 2, PT1.5S",
        "retry-after-ms: soon|Retry-After: 2, PT2S",
        "retry-after-ms: 0.5, PT0.0005S"
    })
    void aWaitInMillisecondsComesBeforeOneInSeconds(String headers, Duration wait) {
        assertThat(answer(RetryPolicy.builder(), 429, headers).retryAfter()).isEqualTo(wait);
    }

    private static Fault answer(RetryPolicy.Builder policy, int status, String headers) {
        Map<String, String> all = Stream.of(headers.split("\\|", -1))
                .map(header -> header.split(": ", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        return new StatusFaults(policy.build()).of(new HttpExchange("POST", null, status, all::get));
    }

    private static Fault classify(Throwable failure) {
        return new Classifier(RetryPolicy.builder().build()).classify(failure).fault();
    }
}
