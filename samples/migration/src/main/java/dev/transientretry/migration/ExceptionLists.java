package dev.transientretry.migration;

import java.util.ArrayList;
import java.util.List;
import org.openrewrite.java.tree.Expression;
import org.openrewrite.java.tree.TypeUtils;

/** Turns a peer's lists of exceptions into ours. With no list, every peer retries any exception. */
final class ExceptionLists {

    private ExceptionLists() {}

    /** If the {@code nearestWins}, as in Spring Retry, a listed type is retried although its superclass is excluded. */
    static void convert(Site site, List<Expression> retried, List<Expression> excluded, boolean nearestWins) {
        List<Expression> aborted = new ArrayList<>();
        for (Expression type : excluded) {
            if (retried.stream().noneMatch(each -> covers(type, each))) {
                aborted.add(type);
            } else if (!nearestWins || retried.stream().anyMatch(each -> covers(each, type))) {
                throw new Unconvertible("it both retries and excludes a kind of " + Source.textOf(type));
            }
        }
        if (retried.isEmpty()
                && aborted.stream()
                        .anyMatch(
                                type -> Source.nameOf(type.getType()).matches("java\\.lang\\.(Exception|Throwable)"))) {
            throw new Unconvertible("it never retries");
        }
        site.setTypes(
                "retryOnlyOn",
                retried.isEmpty()
                        ? List.of("Exception")
                        : retried.stream().map(Source::textOf).toList());
        site.setTypes("abortOn", aborted.stream().map(Source::textOf).toList());
    }

    private static boolean covers(Expression wide, Expression narrow) {
        return TypeUtils.isAssignableTo(wide.getType(), narrow.getType());
    }
}
