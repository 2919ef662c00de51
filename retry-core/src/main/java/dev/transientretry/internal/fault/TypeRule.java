package dev.transientretry.internal.fault;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.CircuitOpenException;
import dev.transientretry.Fault;
import dev.transientretry.Fault.Kind;
import dev.transientretry.Fault.Origin;
import dev.transientretry.StopRetryException;
import dev.transientretry.spi.Causes;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileLockInterruptionException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one link of a cause chain means, by its type. Types outside the JDK are known by the words in their names and
 * in the names of their superclasses, so a client that we never tried is judged too, and none is a dependency.
 */
enum TypeRule {
    CANCELLATION,
    ERROR,
    STOP,
    PERMANENT,
    /** A parser's complaint. It is permanent unless it only passes on a failure of the stream. */
    PARSE,
    SQL,
    /** A lock or a version conflict that a database layer reports in a type of its own. */
    CONFLICT,
    /** The request never left. */
    UNSENT,
    HANDSHAKE,
    TLS,
    /** A timeout whose type does not tell connecting from reading. */
    SOCKET_TIMEOUT,
    TIMEOUT,
    ATTEMPT_TIMEOUT,
    IO,
    /** Our own breaker, which is open for a while. */
    OPEN,
    /** Another library's breaker, which has its own rules for what follows. */
    OTHERS_OPEN,
    UNKNOWN;

    /** A CancellationException by descent, though nobody has cancelled the call. */
    static final String KOTLIN_TIMEOUT = "kotlinx.coroutines.TimeoutCancellationException";

    static final Fault LOST = Fault.of(Kind.MAYBE_EXECUTED, Origin.CONNECTION);
    private static final Fault NOT_SENT = Fault.of(Kind.NOT_EXECUTED, Origin.CONNECTION);
    private static final Fault REFUSED = Fault.permanent();

    /** Types that no name of a subclass can change the meaning of. */
    private static final List<Map.Entry<Class<?>, TypeRule>> BY_TYPE = List.of(
            Map.entry(InterruptedException.class, CANCELLATION),
            Map.entry(CancellationException.class, CANCELLATION),
            Map.entry(ClosedByInterruptException.class, CANCELLATION),
            Map.entry(FileLockInterruptionException.class, CANCELLATION),
            Map.entry(Error.class, ERROR),
            Map.entry(StopRetryException.class, STOP),
            Map.entry(AttemptTimeoutException.class, ATTEMPT_TIMEOUT),
            Map.entry(CircuitOpenException.class, OPEN),
            Map.entry(SQLException.class, SQL));

    /**
     * Where a name means what it says. Elsewhere it must belong to an I/O failure or a timeout: a shop's own
     * TimeoutException is a business term, and Spring's BindException has nothing to do with sockets.
     */
    private static final Pattern LIBRARIES = Pattern.compile(
            "(java|javax|jakarta|reactor|io\\.(netty|vertx)"
                    + "|org\\.(hibernate|eclipse\\.(jetty|persistence)|springframework\\.(dao|orm)|apache\\.(hc|http|kafka\\.common)))\\.");

    private static final Pattern OPEN_BREAKER =
            Pattern.compile("(CallNotPermitted|Circuit(Breaker)?Open|OpenCircuit)Exception");

    /** The first pattern that finds a class's simple name wins, and a class wins over its superclass. */
    private static final List<Map.Entry<Pattern, TypeRule>> BY_NAME = List.of(
            named(PERMANENT, "^(GeneralSecurity|SSLPeerUnverified|SSLKey|NotSslRecord)Exception$"),
            named(PERMANENT, "^(FileNotFound|FileSystem|MalformedURL|UnknownService|HttpRetry|Zip)Exception$"),
            named(
                    PERMANENT,
                    "^(UnsupportedEncoding|CharacterCoding|CharConversion|UTFDataFormat|ObjectStream)Exception$"),
            named(PERMANENT, "^(ClientProtocol|UnsupportedScheme|ContentTooLong|NonRepeatableRequest)Exception$"),
            named(
                    PARSE,
                    "^(Json|Jackson|Yaml|Xml|MalformedJson|InvalidProtocolBuffer|InvalidPropertiesFormat)(?!IO)|Parse"),
            named(
                    CONFLICT,
                    "(Optimistic|Pessimistic)(Entity)?Lock|^(LockTimeout|LockAcquisition|StaleState)Exception$"),
            named(UNSENT, "Connect(ionRequest)?Time[oO]ut|Pool(Acquire)?(Timeout|PendingLimit)|HandshakeTimeout"),
            named(UNSENT, "^(Connect|NoRouteToHost|PortUnreachable|Bind|UnknownHost|UnresolvedAddress)Exception$"),
            named(UNSENT, "^(RequestNotExecuted|ProtocolNegotiation|DnsNameResolver|DnsNameResolverTimeout)Exception$"),
            named(HANDSHAKE, "^SSLHandshakeException$"),
            named(TLS, "^SSLException$"),
            named(SOCKET_TIMEOUT, "^SocketTimeoutException$"),
            named(TIMEOUT, "^(Http)?TimeoutException$"),
            named(IO, "^(IO|Aborted)Exception$"));

    private static final Pattern CONNECTING = Pattern.compile("^connect(ing)? (timed out|timeout)");
    private static final Pattern UNPROCESSED = Pattern.compile("refused_stream|(stream|request) not processed");
    private static final Pattern TLS_MISMATCH = Pattern.compile("fatal alert: (?!internal_error|user_canceled)"
            + "|unrecognized ssl message|no appropriate protocol|no cipher suites|is not (accepted|enabled|supported)");

    static TypeRule of(Throwable link) {
        return KnownType.of(link.getClass()).rule();
    }

    /** The fault that the link stands for; null if it says nothing, or only that some I/O failed. */
    @Nullable
    Fault fault(Throwable link) {
        return switch (this) {
            case PERMANENT -> REFUSED;
            case PARSE -> link.getCause() instanceof IOException || !(link instanceof IOException) ? null : REFUSED;
            case SQL -> SqlFaults.of((SQLException) link);
            case CONFLICT -> Fault.of(Kind.NOT_EXECUTED, Origin.DATABASE);
            case UNSENT -> followsLostRequest(link) ? LOST : NOT_SENT;
            case HANDSHAKE -> says(link, TLS_MISMATCH) ? REFUSED : NOT_SENT;
            case TLS -> says(link, TLS_MISMATCH) ? REFUSED : LOST;
            case SOCKET_TIMEOUT -> says(link, CONNECTING) ? NOT_SENT : LOST;
            case TIMEOUT -> LOST;
            case ATTEMPT_TIMEOUT -> Fault.maybeExecuted();
            case IO -> hidesCutHandshake(link) || isUnprocessedStream(link) ? NOT_SENT : null;
            case OPEN -> Classifier.OPEN;
            case OTHERS_OPEN -> Fault.of(Kind.PERMANENT, Origin.BREAKER);
            case CANCELLATION, ERROR, STOP, UNKNOWN -> null;
        };
    }

    static TypeRule find(Class<?> type) {
        if (type.getName().equals(KOTLIN_TIMEOUT)) {
            return TIMEOUT;
        }
        for (Map.Entry<Class<?>, TypeRule> known : BY_TYPE) {
            if (known.getKey().isAssignableFrom(type)) {
                return known.getValue();
            }
        }
        for (Class<?> c = type; c != null; c = c.getSuperclass()) {
            TypeRule rule = byName(c);
            if (rule != UNKNOWN) {
                return rule;
            }
        }
        return UNKNOWN;
    }

    private static TypeRule byName(Class<?> type) {
        String name = type.getName().replaceFirst(".*[.$]", "");
        if (OPEN_BREAKER.matcher(name).matches()) {
            return OTHERS_OPEN;
        }
        boolean technical = IOException.class.isAssignableFrom(type)
                || TimeoutException.class.isAssignableFrom(type)
                || LIBRARIES.matcher(type.getName()).lookingAt();
        return BY_NAME.stream()
                .filter(entry -> technical && entry.getKey().matcher(name).find())
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(UNKNOWN);
    }

    /** A client that retried by itself leaves the failure of the request it had sent as a suppressed exception. */
    private static boolean followsLostRequest(Throwable link) {
        for (Throwable earlier : link.getSuppressed()) {
            TypeRule rule = of(earlier);
            boolean lost = rule == IO || rule == TLS || (rule == SOCKET_TIMEOUT && !says(earlier, CONNECTING));
            // Closing the body of a request that never left only repeats why it did not.
            if (lost
                    && !(link.getClass().getName()
                                    + (Causes.message(link).isEmpty() ? "" : ": " + Causes.message(link)))
                            .equals(Causes.message(earlier))) {
                return true;
            }
        }
        return false;
    }

    /** Netty reports a handshake that the peer cut as a closed channel, with the truth suppressed. */
    private static boolean hidesCutHandshake(Throwable link) {
        return link instanceof ClosedChannelException
                && Stream.of(link.getSuppressed()).anyMatch(other -> of(other) == HANDSHAKE);
    }

    /** HTTP/2 lets a server promise that it did not act on a stream. */
    private static boolean isUnprocessedStream(Throwable link) {
        String message = Causes.message(link);
        return (message.endsWith("STREAM") || message.contains("not processed")) && says(link, UNPROCESSED);
    }

    private static boolean says(Throwable link, Pattern words) {
        return words.matcher(Causes.lowerCaseMessage(link)).find();
    }

    private static Map.Entry<Pattern, TypeRule> named(TypeRule rule, String pattern) {
        return Map.entry(Pattern.compile(pattern), rule);
    }
}
