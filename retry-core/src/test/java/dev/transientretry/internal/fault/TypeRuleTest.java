package dev.transientretry.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Fault;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("serial")
class TypeRuleTest {

    static final class CircuitOpenException extends RuntimeException {}

    static final class PoolTimeoutException extends TimeoutException {}

    static final class OptimisticLockException extends IOException {}

    static Fault.Kind kind(Throwable failure, Throwable suppressed) {
        failure.addSuppressed(suppressed);
        return BuiltInFaults.of(failure).kind();
    }

    @ParameterizedTest
    @CsvSource({
        "java.lang.OutOfMemoryError, ERROR",
        "java.sql.SQLTimeoutException, SQL",
        "java.io.EOFException, IO",
        "java.net.ConnectException, UNSENT",
        "java.security.cert.CertificateException, PERMANENT",
        "java.lang.IllegalStateException, UNKNOWN",
        "dev.transientretry.internal.fault.TypeRuleTest$CircuitOpenException, OTHERS_OPEN",
        "dev.transientretry.internal.fault.TypeRuleTest$PoolTimeoutException, UNSENT",
        "dev.transientretry.internal.fault.BuiltInFaultsTest$AcmeConnectTimeoutException, UNSENT",
        "dev.transientretry.internal.fault.BuiltInFaultsTest$Shop$ConnectException, UNKNOWN"
    })
    void aTypeIsJudgedByItsOwnNameOrThatOfASuperclassIfItIsTechnical(Class<?> type, TypeRule rule) {
        assertThat(TypeRule.find(type)).isEqualTo(rule);
    }

    @Test
    void aRefusalThatFollowsALostRequestMayHaveRun() {
        assertThat(kind(new ConnectException(), new IOException("reset"))).isEqualTo(Fault.Kind.MAYBE_EXECUTED);
        assertThat(kind(new ConnectException(), new SSLException("reset"))).isEqualTo(Fault.Kind.MAYBE_EXECUTED);
        assertThat(kind(new ConnectException(), new SocketTimeoutException("Read timed out")))
                .isEqualTo(Fault.Kind.MAYBE_EXECUTED);
        assertThat(kind(new ConnectException(), new SocketTimeoutException("Connect timed out")))
                .isEqualTo(Fault.Kind.NOT_EXECUTED);
        assertThat(kind(new ConnectException(), new ConnectException())).isEqualTo(Fault.Kind.NOT_EXECUTED);
    }

    @Test
    void aClosedChannelSentNothingOnlyIfItHidesACutHandshake() {
        assertThat(kind(new ClosedChannelException(), new SSLHandshakeException("cut")))
                .isEqualTo(Fault.Kind.NOT_EXECUTED);
        assertThat(kind(new ClosedChannelException(), new IOException())).isEqualTo(Fault.Kind.MAYBE_EXECUTED);
        assertThat(kind(new IOException(), new SSLHandshakeException("cut"))).isEqualTo(Fault.Kind.MAYBE_EXECUTED);
    }

    @Test
    void aStreamThatTheServerRefusedDidNotRun() {
        assertThat(BuiltInFaults.of(new IOException("stream was reset: REFUSED_STREAM"))
                        .kind())
                .isEqualTo(Fault.Kind.NOT_EXECUTED);
        assertThat(BuiltInFaults.of(new IOException("request not processed by peer"))
                        .kind())
                .isEqualTo(Fault.Kind.NOT_EXECUTED);
    }

    @Test
    void aConflictIsKnownByItsName() {
        assertThat(TypeRule.of(new OptimisticLockException())).isEqualTo(TypeRule.CONFLICT);
        assertThat(TypeRule.of(new IOException())).isNotEqualTo(TypeRule.CONFLICT);
    }
}
