package dev.transientretry.spring.http;

import dev.transientretry.Fault;
import dev.transientretry.Task;
import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import dev.transientretry.internal.engine.Effect;
import dev.transientretry.internal.fault.BuiltInFaults;
import dev.transientretry.internal.fault.Causes;
import dev.transientretry.internal.fault.HttpExchange;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * One request sent during an attempt. A request that is not idempotent is evidence from before it leaves, and stops
 * being so only once it is known not to have run. So a watcher that never learns the outcome errs on the safe side.
 */
final class WatchedRequest {

    private final AttemptScope frame;
    private final String method;
    private @Nullable String key;
    private @Nullable Effect effect;
    private volatile boolean sending;

    WatchedRequest(AttemptScope frame, String method, @Nullable String key) {
        this.frame = frame;
        this.method = method;
        this.key = key;
        this.effect = HttpExchange.isIdempotent(method) ? null : frame.beginEffect(describe(method), key);
    }

    /** Sends a request of a blocking client, and watches it if this thread is in an attempt. */
    static <R> R send(
            String method, Supplier<@Nullable String> key, Task<R, IOException> send, Function<R, HttpExchange> reader)
            throws IOException {
        AttemptScope frame = CurrentAttempt.current();
        if (frame == null) {
            return send.call();
        }
        WatchedRequest request = new WatchedRequest(frame, method, key.get());
        try {
            R response = send.call();
            request.answered(response, reader.apply(response));
            return response;
        } catch (IOException | RuntimeException failure) {
            request.failed(failure);
            throw failure;
        } finally {
            request.carries(key.get());
        }
    }

    /** Records a request that is known to have reached a server. */
    static void ran(AttemptScope frame, String method, @Nullable String key) {
        if (!HttpExchange.isIdempotent(method)) {
            Effect unused = frame.noteEffect(describe(method), key);
        }
    }

    /**
     * Whether the failure says that no server was reached, which cannot be the whole truth once the body has been taken.
     * A cut handshake can, since the JDK's client takes the body while it is still shaking hands.
     */
    static boolean hidesEarlierHop(Throwable failure) {
        Fault fault = BuiltInFaults.of(failure);
        return fault.kind() == Fault.Kind.NOT_EXECUTED
                && fault.status() == 0
                && Causes.of(failure).stream().noneMatch(SSLHandshakeException.class::isInstance);
    }

    /** Whether it is on record as an effect, so that it matters how far it gets. */
    boolean isEvidence() {
        return effect != null;
    }

    /** The request is on the wire, so a failure to connect can now only be that of a redirect or of the client's own retry. */
    void sending() {
        sending = true;
    }

    /** Takes note of the key that the request has by now, which an interceptor may have added. */
    void carries(@Nullable String latestKey) {
        Effect earlier = effect;
        if (earlier != null && !Objects.equals(key, latestKey)) {
            key = latestKey;
            effect = frame.noteEffect(describe(method), key);
            earlier.retract();
        }
    }

    void answered(Object response, HttpExchange exchange) {
        if (effect != null && exchange.wasRefused() && !Redirects.precede(response)) {
            retract();
        }
        if (exchange.status() >= 400) {
            frame.watched(response);
        }
    }

    /** The request ended with no response. */
    void failed(Throwable failure) {
        Fault fault = BuiltInFaults.of(failure);
        if (fault.status() == 401
                || (fault.kind() == Fault.Kind.NOT_EXECUTED && !(sending && hidesEarlierHop(failure)))) {
            retract();
        }
        explains(failure);
    }

    /** Says that the failure is this request's. One that tells of another effect, such as a lost commit, is not. */
    void explains(Throwable failure) {
        if (BuiltInFaults.of(failure).effect() == null) {
            frame.watched(failure);
        }
    }

    private static String describe(String method) {
        return "an HTTP " + method + " that succeeded or may have";
    }

    private void retract() {
        if (effect != null) {
            effect.retract();
            effect = null;
        }
    }
}
