package dev.transientretry.migration;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.Expression;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaType;
import org.openrewrite.java.tree.TypeUtils;

/** Gives a site its fallback. Where the peer's methods cannot serve as overloads of one name, it adds such overloads to call them. */
final class Fallbacks {

    /** A method that answers for a site, with the type of failure that it takes, if any, and its number of other parameters. */
    private record Answer(J.MethodDeclaration method, J.@Nullable VariableDeclarations failure, int arguments) {

        String takes() {
            return failure == null ? "Exception" : Source.textOf(requireNonNull(failure.getTypeExpression()));
        }

        boolean takesAKindOf(Expression type) {
            return failure == null
                    ? takes().equals(Source.textOf(type))
                    : TypeUtils.isAssignableTo(type.getType(), Source.typeOf(failure));
        }
    }

    private Fallbacks() {}

    /**
     * Says whether every exception is answered.
     *
     * @param failureFirst whether the peer passes the failure first, and as many arguments as fit; else last, and all or none
     * @param unanswered exceptions that are thrown although a method takes them
     */
    static boolean convert(
            Site site, List<J.MethodDeclaration> offered, boolean failureFirst, List<Expression> unanswered) {
        J.MethodDeclaration method = site.method;
        if (method == null) {
            throw new Unconvertible("it is on a class, whose methods need different fallbacks");
        }
        Map<String, Answer> byFailure = new LinkedHashMap<>();
        offered.stream()
                .map(each -> answer(method, each, failureFirst))
                .flatMap(Optional::stream)
                .forEach(each -> byFailure.merge(
                        each.takes(), each, (one, other) -> other.arguments() > one.arguments() ? other : one));
        if (byFailure.isEmpty()) {
            return false;
        }
        Collection<Answer> answers = byFailure.values();
        String name = answers.iterator().next().method().getSimpleName();
        int all = Source.parametersOf(method).size();
        boolean asTheyAre = unanswered.isEmpty()
                && answers.stream()
                        .allMatch(each -> each.method().getSimpleName().equals(name)
                                && (each.arguments() == all || (each.arguments() == 0 && each.failure() != null)))
                && site.methodsOfClass().stream()
                                .filter(each -> each.getSimpleName().equals(name))
                                .count()
                        == answers.size();
        site.attributes.put(
                "fallback",
                Source.quoted(asTheyAre ? name : addOverloads(site, method, answers, failureFirst, unanswered)));
        site.setTypes("fallbackOn", List.copyOf(byFailure.keySet()));
        return byFailure.containsKey("Exception") || byFailure.containsKey("Throwable");
    }

    private static Optional<Answer> answer(
            J.MethodDeclaration site, J.MethodDeclaration offered, boolean failureFirst) {
        List<J.VariableDeclarations> given = Source.parametersOf(site);
        List<J.VariableDeclarations> taken = new ArrayList<>(Source.parametersOf(offered));
        int at = failureFirst ? 0 : taken.size() - 1;
        J.VariableDeclarations failure =
                !taken.isEmpty() && TypeUtils.isAssignableTo("java.lang.Throwable", Source.typeOf(taken.get(at)))
                        ? taken.remove(at)
                        : null;
        JavaType needed = requireNonNull(site.getMethodType()).getReturnType();
        JavaType returned = requireNonNull(offered.getMethodType()).getReturnType();
        boolean same = TypeUtils.isOfType(needed, returned);
        boolean fits = taken.size() <= given.size()
                && IntStream.range(0, taken.size())
                        .allMatch(i ->
                                TypeUtils.isAssignableTo(Source.typeOf(taken.get(i)), Source.typeOf(given.get(i))));
        if (failureFirst
                && ((fits && !same && TypeUtils.isAssignableTo(returned, needed))
                        || (same && taken.size() > given.size() && given.isEmpty()))) {
            throw new Unconvertible("it is not clear whether " + offered.getSimpleName() + " recovers for it");
        }
        boolean serves = failureFirst
                ? same
                : failure != null
                        && (taken.isEmpty() || taken.size() == given.size())
                        && (same || TypeUtils.isAssignableTo(needed, returned));
        return fits && serves ? Optional.of(new Answer(offered, failure, taken.size())) : Optional.empty();
    }

    private static String addOverloads(
            Site site,
            J.MethodDeclaration method,
            Collection<Answer> answers,
            boolean failureFirst,
            List<Expression> unanswered) {
        if (method.getTypeParameters() != null || site.type.getKind() == J.ClassDeclaration.Kind.Type.Interface) {
            throw new Unconvertible(
                    "its fallbacks need overloads that cannot be added to a generic method or an interface");
        }
        String name = method.getSimpleName() + "GivenUp";
        String returned = Source.textOf(requireNonNull(method.getReturnTypeExpression()));
        List<String> names = Source.parametersOf(method).stream()
                .map(each -> each.getVariables().get(0).getSimpleName())
                .toList();
        String failure = names.contains("failure") ? "lastFailure" : "failure";
        String parameters = Source.parametersOf(method).stream()
                .map(each -> ", " + Source.textOf(each.withLeadingAnnotations(List.of())))
                .collect(Collectors.joining());
        String start = "private " + returned + " " + name + "(%s " + failure + parameters + ")";
        for (Answer each : answers.stream()
                .filter(answer -> unanswered.stream().noneMatch(answer::takesAKindOf))
                .toList()) {
            List<String> passed = new ArrayList<>(names.subList(0, each.arguments()));
            if (each.failure() != null) {
                passed.add(failureFirst ? 0 : passed.size(), failure);
            }
            String thrown = each.method().getThrows() == null
                    ? ""
                    : each.method().getThrows().stream()
                            .map(Source::textOf)
                            .collect(Collectors.joining(", ", " throws ", ""));
            site.members.add(
                    start.formatted(each.takes()) + thrown + " {\n" + (returned.equals("void") ? "" : "return ")
                            + each.method().getSimpleName() + "(" + String.join(", ", passed) + ");\n}");
        }
        unanswered.stream()
                .map(Source::textOf)
                .forEach(type ->
                        site.members.add(start.formatted(type) + " throws " + type + " {\nthrow " + failure + ";\n}"));
        return name;
    }
}
