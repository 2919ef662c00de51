package dev.transientretry.spring.context;

import static java.util.Objects.requireNonNull;

import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.spring.site.ContextCapture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;
import org.springframework.web.context.request.RequestAttributesThreadLocalAccessor;
import org.springframework.web.context.request.RequestContextHolder;

/**
 * Captures a thread-local of the caller's request. Other threads get a copy, since the server reuses the request once it has
 * been answered.
 */
record RequestCapture<T>(Supplier<@Nullable T> get, Consumer<@Nullable T> set, UnaryOperator<T> copier)
        implements ContextCapture {

    static ContextCapture locale() {
        return new RequestCapture<LocaleContext>(
                LocaleContextHolder::getLocaleContext,
                LocaleContextHolder::setLocaleContext,
                own -> new SimpleTimeZoneAwareLocaleContext(
                        own.getLocale(), own instanceof TimeZoneAwareLocaleContext zoned ? zoned.getTimeZone() : null));
    }

    @Override
    public CallerContext capture() {
        T own = get.get();
        T copy = own == null ? null : copyOf(own);
        return new CallerContext() {
            @Override
            @SuppressWarnings("ReferenceEquality") // The request's own thread keeps the original.
            public Runnable enter() {
                return own == null || get.get() == own ? () -> {} : swap(copy);
            }

            @Override
            public Runnable clear() {
                return own == null ? swap(null) : () -> {};
            }
        };
    }

    private T copyOf(T own) {
        try {
            return copier.apply(own);
        } catch (IllegalStateException requestHasEnded) {
            return own;
        }
    }

    private Runnable swap(@Nullable T value) {
        T previous = get.get();
        set.accept(value);
        return () -> set.accept(previous);
    }

    /** Apart, so that the rest loads without the servlet API. */
    static final class Servlets {

        private Servlets() {}

        static ContextCapture attributes() {
            RequestAttributesThreadLocalAccessor snapshots = new RequestAttributesThreadLocalAccessor();
            return new RequestCapture<>(
                    RequestContextHolder::getRequestAttributes,
                    RequestContextHolder::setRequestAttributes,
                    own -> requireNonNull(snapshots.getValue()));
        }
    }
}
