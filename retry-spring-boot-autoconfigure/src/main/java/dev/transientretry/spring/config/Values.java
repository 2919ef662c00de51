package dev.transientretry.spring.config;

import dev.transientretry.Idempotent;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spi.Library;
import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.convert.ConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.NumberUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Where a value is read more strictly than Boot would read it, and what to say of one that cannot be read. */
final class Values {

    static final ConversionService CONVERSIONS = conversions();

    /** What {@code none} converts to. */
    private static final Duration NONE = ChronoUnit.FOREVER.getDuration();

    private static final List<String> USUAL_PACKAGES = List.of(
            "java.io",
            "java.lang",
            "java.net",
            "java.net.http",
            "java.sql",
            "java.util",
            "java.util.concurrent",
            "org.springframework.dao",
            "org.springframework.web.client");

    private static final List<String> USUAL_EXCEPTIONS = List.of("""
            java.io.IOException java.io.UncheckedIOException java.net.SocketException java.net.SocketTimeoutException
            java.net.ConnectException java.util.concurrent.TimeoutException java.sql.SQLException
            java.lang.RuntimeException java.lang.IllegalStateException java.lang.IllegalArgumentException""".split("\\s"));

    private Values() {}

    /** The value that a key takes, given the last word of its name. It throws {@link BadValue} for one out of range. */
    static @Nullable Object checked(String key, Object value) {
        switch (key) {
            case "threads", "max-stored" -> require((Integer) value > 0, value + " is out of range", "Use 1 or more.");
            case "poll-interval", "count-interval" -> requireWithinADay((Duration) value, 10);
            case "takeover-time" -> requireWithinADay((Duration) value, 1000);
            case "unclaimed-time" ->
                require(((Duration) value).toDays() < 3650, "the time is out of range", "Use less than ten years.");
            case "shutdown-timeout" -> requireWithinADay((Duration) value, 0);
            // The name becomes part of SQL. Its length leaves room for the suffixes of the indexes in PostgreSQL's 63.
            case "table" ->
                require(
                        value.toString().matches("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,55}"),
                        "'" + value + "' is not a plain table name",
                        "Use up to 56 letters, digits and underscores, with or without a schema and a dot in front.");
            case "ttl", "negative-ttl" ->
                require(
                        value.equals(NONE)
                                || (value instanceof Duration time
                                        && time.toNanosPart() == 0
                                        && time.toSeconds() <= Integer.MAX_VALUE),
                        "the JVM cannot keep a look-up for that time",
                        "Use whole seconds, such as 0s or 30s.");
            case "disabled" -> ((List<?>) value).forEach(name -> requireLibrary(name.toString()));
            default -> {}
        }
        return !value.equals(NONE) || key.equals("max-retry-after")
                ? value
                : key.equals("delay") ? Duration.ZERO : null;
    }

    /** Why the text could not be bound to the type, and what to write in its place. */
    static BadValue explain(String text, Class<?> type, Exception failure) {
        if (NestedExceptionUtils.getMostSpecificCause(failure) instanceof BadValue bad) {
            return bad;
        } else if (type == List.class) {
            return new BadValue("the list has no item before this one", "Number its items from 0, all in one place.");
        }
        String remedy = text.matches("[\"'].*")
                ? "Leave out the quotes."
                : type.isEnum()
                        ? Mistakes.suggest(
                                text,
                                Stream.of(type.getEnumConstants())
                                        .map(each -> each.toString()
                                                .toLowerCase(Locale.ROOT)
                                                .replace('_', '-'))
                                        .toList())
                        : ClassUtils.isAssignable(Boolean.class, type)
                                ? "Write true or false."
                                : type == Double.class
                                        ? "Write a number with a decimal point, such as 1.5."
                                        : "Write a whole number.";
        return new BadValue("'" + text + "' is not a valid value", remedy);
    }

    static int attempts(String text) {
        return text.equalsIgnoreCase("unlimited")
                ? RetryPolicy.UNLIMITED
                : number(text, "Write a whole number, or unlimited.");
    }

    static IntStream statuses(String text) {
        int first = (text.charAt(0) - '0') * 100;
        return text.matches("[1-5][xX]{2}")
                ? IntStream.range(first, first + 100)
                : IntStream.of(number(text, "Write a status such as 429, or a class such as 5xx."));
    }

    /** A name; null for {@code none}. */
    static @Nullable String name(@Nullable String text) {
        return "none".equalsIgnoreCase(text) ? null : text;
    }

    static Class<? extends Throwable> exception(String name, @Nullable ClassLoader loader) {
        if (!ClassUtils.isPresent(name, loader)) {
            String remedy = USUAL_PACKAGES.stream()
                    .map(place -> place + "." + StringUtils.unqualify(name))
                    .filter(candidate -> ClassUtils.isPresent(candidate, loader))
                    .findFirst()
                    .or(() -> Mistakes.nearest(name, USUAL_EXCEPTIONS))
                    .map(candidate -> "Did you mean " + candidate + "?")
                    .orElse("Write the class's full name, with its package.");
            throw new BadValue("there is no class " + name, remedy);
        }
        Class<?> type = ClassUtils.resolveClassName(name, loader);
        require(Throwable.class.isAssignableFrom(type), name + " is not an exception", "Name a subclass of Throwable.");
        return type.asSubclass(Throwable.class);
    }

    static void require(boolean holds, String problem, String remedy) {
        if (!holds) {
            throw new BadValue(problem, remedy);
        }
    }

    private static ConversionService conversions() {
        ApplicationConversionService conversions = new ApplicationConversionService();
        conversions.addConverter(String.class, Duration.class, Values::duration);
        conversions.addConverter(String.class, DataSize.class, Values::size);
        conversions.addConverter(
                String.class,
                Idempotent.class,
                text -> Idempotent.valueOf(
                        text.matches("(?i)yes|on")
                                ? "TRUE"
                                : text.matches("(?i)no|off") ? "FALSE" : text.toUpperCase(Locale.ROOT)));
        return conversions;
    }

    /** Boot would take a number with no unit for milliseconds. */
    private static Duration duration(String text) {
        require(
                !text.matches("[+-]?0*[1-9][0-9]*"),
                "'" + text + "' has no unit",
                "Write " + text + "ms or " + text + "s.");
        try {
            Duration duration = name(text) == null ? NONE : DurationStyle.detectAndParse(text.replace(" ", ""));
            require(!duration.isNegative(), "'" + text + "' is negative", "Use zero or more, or none.");
            return duration;
        } catch (IllegalArgumentException unreadable) {
            throw new BadValue(
                    "'" + text + "' is not a duration",
                    "Write a whole number and one of ms, s, m, h, d, such as 1500ms; or none.");
        }
    }

    private static DataSize size(String text) {
        DataSize size = text.matches("[0-9]{1,9} ?[KM]?B") ? DataSize.parse(text) : DataSize.ofBytes(0);
        require(
                size.toBytes() > 0 && size.compareTo(DataSize.ofMegabytes(16)) <= 0,
                "'" + text + "' is not a size from 1B to 16MB",
                "Write a whole number and B, KB or MB, such as 512KB.");
        return size;
    }

    private static int number(String text, String remedy) {
        try {
            return NumberUtils.parseNumber(text, Integer.class);
        } catch (NumberFormatException unreadable) {
            throw new BadValue("'" + text + "' is not a valid value", remedy);
        }
    }

    private static void requireWithinADay(Duration value, long leastMillis) {
        require(
                value.toDays() == 0 && value.toMillis() >= leastMillis,
                "the time is out of range",
                "Use " + leastMillis + "ms or more, and less than a day.");
    }

    private static void requireLibrary(String name) {
        List<String> known = Library.all().stream().map(Library::name).toList();
        require(
                name.isEmpty() || known.contains(name),
                "there is no watcher '" + name + "'",
                Mistakes.suggest(name, known));
    }
}
