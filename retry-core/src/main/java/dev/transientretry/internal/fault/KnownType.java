package dev.transientretry.internal.fault;

import dev.transientretry.Fault;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spi.Library;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a class of failure or result. It is worked out once, so that judging a link is one look-up.
 *
 * @param rule the core's rule for it
 * @param readers the integrations that know it
 * @param mayHoldFailure whether it is a result that can stand for a failure, as an HTTP response can
 */
record KnownType(TypeRule rule, List<FaultReader> readers, boolean mayHoldFailure) {

    private static final List<FaultReader> ALL_READERS = Stream.concat(
                    Stream.of(new JdkResponseReader()), Libraries.each(Library::faultReader).stream())
            .toList();

    /** The few distinct values, by index. */
    private static final CopyOnWriteArrayList<KnownType> DISTINCT = new CopyOnWriteArrayList<>();

    /** Each class keeps only an index: a value of our own type would tie our class loader to the JDK's classes for ever. */
    private static final ClassValue<Integer> INDEXES = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> type) {
            boolean failure = Throwable.class.isAssignableFrom(type);
            List<FaultReader> readers = ALL_READERS.stream()
                    .filter(reader -> reader.types().stream().anyMatch(known -> known.isAssignableFrom(type)))
                    .toList();
            KnownType known = new KnownType(
                    failure ? TypeRule.find(type) : TypeRule.UNKNOWN, readers, !failure && !readers.isEmpty());
            DISTINCT.addIfAbsent(known);
            return DISTINCT.indexOf(known);
        }
    };

    static KnownType of(Class<?> type) {
        return DISTINCT.get(INDEXES.get(type));
    }

    @Nullable
    HttpExchange exchange(Object failureOrResponse) {
        HttpExchange exchange = null;
        for (int i = 0; exchange == null && i < readers.size(); i++) {
            exchange = readers.get(i).exchange(failureOrResponse);
        }
        return exchange;
    }

    /** What the link's status means, as far as its library agrees. */
    Fault overruled(Throwable link, Fault byStatus) {
        for (int i = 0; i < readers.size(); i++) {
            Fault.Kind kind = readers.get(i).overrule(link);
            if (kind != null) {
                return new Fault(kind, byStatus.origin(), byStatus.status(), byStatus.retryAfter(), null);
            }
        }
        return byStatus;
    }

    /** A library's reader is asked before the core's rule. */
    @Nullable
    Fault fault(Throwable link) {
        Fault fault = null;
        for (int i = 0; fault == null && i < readers.size(); i++) {
            FaultReader.SqlError error = readers.get(i).sqlError(link);
            fault = error == null ? null : SqlFaults.of(link, error.state(), error.vendorCode());
            fault = fault != null ? fault : readers.get(i).fault(link);
        }
        return fault != null ? fault : rule.fault(link);
    }
}
