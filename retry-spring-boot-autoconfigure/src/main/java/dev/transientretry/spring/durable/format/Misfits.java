package dev.transientretry.spring.durable.format;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.InvalidFormatException;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Says which part of a class no longer fits stored JSON. It names fields, constants and subtypes, and no other value. */
final class Misfits {

    private Misfits() {}

    /** A clause with a colon in front; empty if the failure names no place. */
    static String describe(RuntimeException failure) {
        if (failure instanceof UnrecognizedPropertyException unknown) {
            return ": " + unknown.getReferringClass().getName() + " has no field "
                    + identifier(unknown.getPropertyName());
        } else if (failure instanceof InvalidFormatException format
                && format.getTargetType() != null
                && format.getTargetType().isEnum()) {
            return ": " + format.getTargetType().getName() + " has no constant " + identifier(format.getValue());
        } else if (failure instanceof InvalidTypeIdException subtype && subtype.getTypeId() != null) {
            return ": " + subtype.getBaseType().getRawClass().getName() + " has no subtype "
                    + identifier(subtype.getTypeId());
        }
        // The keys of a map are data.
        return !(failure instanceof JacksonException json)
                ? ""
                : json.getPath().stream()
                        .filter(step -> step.getPropertyName() != null
                                && step.from() != null
                                && !Map.class.isAssignableFrom(classOf(step.from())))
                        .reduce((outer, inner) -> inner)
                        .map(step -> ": the field " + classOf(step.from()).getName() + "."
                                + identifier(step.getPropertyName()) + " does not take what was stored")
                        .orElse("");
    }

    private static Class<?> classOf(Object from) {
        return from instanceof Class<?> type ? type : from.getClass();
    }

    /** A field that has become an enum may have held any text. */
    private static String identifier(@Nullable Object name) {
        return String.valueOf(name).matches("[\\p{L}_$][\\p{L}\\d_$.-]{0,63}")
                ? String.valueOf(name)
                : "of the stored name";
    }
}
