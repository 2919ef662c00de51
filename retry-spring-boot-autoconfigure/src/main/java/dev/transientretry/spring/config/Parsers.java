package dev.transientretry.spring.config;

import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.ClassUtils;

/** Reads single values. Each parser throws {@link BadValue} for text that it cannot read. */
public final class Parsers {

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

    private static final List<String> USUAL_EXCEPTIONS = Stream.of(
                    IOException.class,
                    UncheckedIOException.class,
                    SocketException.class,
                    SocketTimeoutException.class,
                    ConnectException.class,
                    TimeoutException.class,
                    SQLException.class,
                    RuntimeException.class,
                    IllegalStateException.class,
                    IllegalArgumentException.class)
            .map(Class::getName)
            .toList();

    private Parsers() {}

    /** A duration of zero or more, with its unit; null for {@code none}. */
    public static @Nullable Duration duration(String text) {
        if (isNone(text)) {
            return null;
        }
        if (text.matches("[+-]?[0-9]+") && !text.matches("[+-]?0+")) {
            throw new BadValue("'" + text + "' has no unit", "Write " + text + "ms or " + text + "s.");
        }
        Duration duration;
        try {
            duration = DurationStyle.detectAndParse(text.replace(" ", ""));
        } catch (IllegalArgumentException unreadable) {
            throw new BadValue(
                    "'" + text + "' is not a duration",
                    "Write a whole number and one of ms, s, m, h, d, such as 1500ms; or none.");
        }
        if (duration.isNegative()) {
            throw new BadValue("'" + text + "' is negative", "Use zero or more, or none.");
        }
        return duration;
    }

    /** True or false, in any of the usual spellings. */
    public static Boolean flag(String text) {
        return convert(text, Boolean.class, "Write true or false.");
    }

    /** A whole number. */
    public static Integer integer(String text) {
        return convert(text, Integer.class, "Write a whole number.");
    }

    /** A whole number of 1 or more. */
    public static Integer positive(String text) {
        int value = integer(text);
        if (value < 1) {
            throw new BadValue(value + " is out of range", "Use 1 or more.");
        }
        return value;
    }

    /** One of an enum's constants, in any case, with dashes or underscores. */
    public static <E extends Enum<E>> Function<String, @Nullable E> choice(Class<E> type) {
        List<String> names = Stream.of(type.getEnumConstants())
                .map(each -> each.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        return text -> convert(text, type, Mistakes.suggest(text, names));
    }

    static Double decimal(String text) {
        return convert(text, Double.class, "Write a number with a decimal point, such as 1.5.");
    }

    static Integer attempts(String text) {
        return text.equalsIgnoreCase("unlimited")
                ? RetryPolicy.UNLIMITED
                : convert(text, Integer.class, "Write a whole number, or unlimited.");
    }

    /** A name; null for {@code none}. */
    public static @Nullable String name(String text) {
        return isNone(text) ? null : text;
    }

    static int[] statuses(String text) {
        if (text.matches("[1-5][xX]{2}")) {
            int first = (text.charAt(0) - '0') * 100;
            return IntStream.range(first, first + 100).toArray();
        }
        return new int[] {convert(text, Integer.class, "Write a status such as 429, or a class such as 5xx.")};
    }

    static Class<? extends Throwable> exception(String name, @Nullable ClassLoader loader) {
        if (!ClassUtils.isPresent(name, loader)) {
            String simple = name.substring(name.lastIndexOf('.') + 1);
            String remedy = USUAL_PACKAGES.stream()
                    .map(place -> place + "." + simple)
                    .filter(candidate -> ClassUtils.isPresent(candidate, loader))
                    .findFirst()
                    .or(() -> Mistakes.nearest(name, USUAL_EXCEPTIONS))
                    .map(candidate -> "Did you mean " + candidate + "?")
                    .orElse("Write the class's full name, with its package.");
            throw new BadValue("there is no class " + name, remedy);
        }
        Class<?> type = ClassUtils.resolveClassName(name, loader);
        if (!Throwable.class.isAssignableFrom(type)) {
            throw new BadValue(name + " is not an exception", "Name a subclass of Throwable.");
        }
        return type.asSubclass(Throwable.class);
    }

    private static boolean isNone(String text) {
        return text.equalsIgnoreCase("none");
    }

    private static <T> T convert(String text, Class<T> type, String remedy) {
        try {
            return requireNonNull(
                    ApplicationConversionService.getSharedInstance().convert(text, type));
        } catch (ConversionException unreadable) {
            throw new BadValue(
                    "'" + text + "' is not a valid value", text.matches("[\"'].*") ? "Leave out the quotes." : remedy);
        }
    }
}
