package dev.transientretry.internal.fault;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@code Retry-After} header: seconds, or a date in any of HTTP's three forms. */
final class RetryAfter {

    private static final Pattern SECONDS = Pattern.compile("[0-9]+(\\.[0-9]+)?");

    /** The name of the day adds nothing, and servers get it wrong. */
    private static final Pattern DAY_NAME = Pattern.compile("^[A-Za-z]+,? +");

    private static final List<DateTimeFormatter> DATES = Stream.of(
                    new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern("d MMM uuuu HH:mm:ss [z][xx]"),
                    new DateTimeFormatterBuilder()
                            .parseCaseInsensitive()
                            .appendPattern("d-MMM-")
                            .appendValueReduced(ChronoField.YEAR, 2, 4, 1980)
                            .appendPattern(" HH:mm:ss z"),
                    new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern("MMM [ ]d HH:mm:ss uuuu"))
            .map(format -> format.toFormatter(Locale.US).withZone(ZoneOffset.UTC))
            .toList();

    private RetryAfter() {}

    /** The wait that the header asks for; null if it is missing or malformed. */
    static @Nullable Duration parse(@Nullable String header, Instant now) {
        if (header == null) {
            return null;
        }
        String value = header.strip();
        if (SECONDS.matcher(value).matches()) {
            return Duration.ofNanos(Math.round(Double.parseDouble(value) * 1e9));
        }
        String date = DAY_NAME.matcher(value).replaceFirst("");
        for (DateTimeFormatter format : DATES) {
            try {
                Instant then = format.parse(date, Instant::from);
                return then.isAfter(now) ? Duration.between(now, then) : Duration.ZERO;
            } catch (DateTimeException otherForm) {
                // The next form may fit.
            }
        }
        return null;
    }
}
