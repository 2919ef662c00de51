package dev.transientretry.migration;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.Expression;
import org.openrewrite.java.tree.J;

/** The attributes of a peer's annotation. Where several names are given, they are aliases. */
final class Attributes {

    private static final Pattern PLACEHOLDER = Pattern.compile("(?:#\\{)?(\\$\\{[^{}]+}|[\\d.]+\\w*)}?");

    private final Map<String, Expression> values = new HashMap<>();
    private final Inventory project;

    Attributes(J.@Nullable Annotation annotation, Inventory project) {
        this.project = project;
        for (Expression each : annotation == null || annotation.getArguments() == null
                ? List.<Expression>of()
                : annotation.getArguments()) {
            if (each instanceof J.Assignment named) {
                values.put(Source.textOf(named.getVariable()), named.getAssignment());
            } else if (!(each instanceof J.Empty)) {
                values.put("value", each);
            }
        }
    }

    @Nullable
    Expression get(String... names) {
        return Stream.of(names)
                .map(values::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    void refuse(String... names) {
        for (String name : names) {
            if (values.containsKey(name) && !Boolean.FALSE.equals(project.valueOf(values.get(name)))) {
                throw new Unconvertible("@TransientRetry has nothing like its " + name);
            }
        }
    }

    /** The source text of the value, or this default. */
    String source(String name, String otherwise) {
        Expression value = get(name);
        return value == null ? otherwise : Source.textOf(value);
    }

    boolean isTrue(String name) {
        return Boolean.TRUE.equals(known(name, false));
    }

    double number(String name, double otherwise) {
        return ((Number) known(name, otherwise)).doubleValue();
    }

    String text(String name) {
        return known(name, "").toString();
    }

    /** The placeholder or the plain value in an expression; null if the attribute is not set. */
    @Nullable
    String placeholder(String name) {
        Matcher plain = PLACEHOLDER.matcher(text(name).strip());
        if (!text(name).isBlank() && !plain.matches()) {
            throw new Unconvertible("its " + name + " is an expression");
        }
        return plain.matches() ? plain.group(1) : null;
    }

    /** The source of a time with its unit. A constant is still referred to. */
    String time(String name, long otherwise, String unit) {
        Expression value = get(name);
        return value == null || value instanceof J.Literal
                ? Source.quoted((long) number(name, (double) otherwise) + unit)
                : (value instanceof J.Binary ? "(" + Source.textOf(value) + ")" : Source.textOf(value)) + " + "
                        + Source.quoted(unit);
    }

    /** The types in a list of class literals. */
    List<Expression> types(String... names) {
        Expression value = get(names);
        List<Expression> literals = value == null
                ? List.of()
                : value instanceof J.NewArray array ? requireNonNull(array.getInitializer()) : List.of(value);
        return literals.stream()
                .filter(J.FieldAccess.class::isInstance)
                .map(literal -> ((J.FieldAccess) literal).getTarget())
                .toList();
    }

    private Object known(String name, Object otherwise) {
        Expression value = get(name);
        Object known = value == null ? otherwise : project.valueOf(value);
        if (known == null) {
            throw new Unconvertible("the value of its " + name + " is not in this project's source");
        }
        return known;
    }
}
