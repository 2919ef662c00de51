package dev.transientretry.migration;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaType;

/** Which of the project's methods reach a write that Transient Retry will not repeat. It goes by names, so it can miss some. */
final class Effects {

    private static final Pattern TO_DATABASE = Pattern.compile(
            "(org\\.springframework\\.(jdbc|data\\.(repository|jpa|mongodb))|jakarta\\.persistence|org\\.jooq)\\..*#(update|batchUpdate|insert|save|delete|persist|merge|remove|execute)\\w*");

    private static final Pattern ELSEWHERE = Pattern.compile("""
(?x) (org\\.springframework\\.web|java\\.net\\.http|okhttp3|jakarta\\.ws\\.rs)\\..*\\#(?i:post|patch)\\w*
| org\\.springframework\\.http\\.HttpMethod\\#(POST|PATCH)
| (org\\.springframework\\.(kafka|amqp|jms|mail|ws)|org\\.apache\\.kafka|jakarta\\.(jms|mail))\\..*\\#\\w*[sS]end\\w*
| org\\.springframework\\.data\\.redis\\..*\\#(increment|decrement|\\w+IfAbsent|\\w+Push\\w*|add)
| software\\.amazon\\.awssdk\\..*Client\\#(send|publish|create|update|start|invoke|putRecord)\\w*
| com\\.stripe\\.(model|service)\\..*\\#(create|update|confirm|capture|cancel)""");

    private final Map<String, Set<String>> calls = new HashMap<>();

    /** Notes that a method calls another. A call of what the caller overrides may reach it too. */
    void add(JavaType.Method caller, JavaType.@Nullable FullyQualified owner, String called) {
        Set<String> targets = Source.ancestryOf(owner)
                .limit(1)
                .map(type -> type + "#" + called)
                .collect(Collectors.toSet());
        Source.ancestryOf(caller.getDeclaringType())
                .forEach(type -> calls.computeIfAbsent(type + "#" + caller.getName(), key -> new LinkedHashSet<>())
                        .addAll(targets));
    }

    /** A declared method of an HTTP interface is a write by itself. */
    void addWrite(JavaType.Method declared) {
        calls.computeIfAbsent(keyOf(declared), key -> new LinkedHashSet<>())
                .add("org.springframework.http.HttpMethod#POST");
    }

    /** The site's note, if it has one. A database's writes are rolled back with the site's own transaction. */
    Optional<String> noteFor(Site site) {
        boolean inTransaction = site.has(".*\\.Transactional");
        return firstReached(
                        site,
                        call -> ELSEWHERE.matcher(call).matches()
                                || (!inTransaction && TO_DATABASE.matcher(call).matches()))
                .map(
                        call -> "It reaches " + call.replaceFirst(".*[.$]", "").replace('#', '.')
                                + ", which was repeated. Once that may have taken effect, the call now ends as unsafe. Put it in Steps.once, or set idempotent if repeating it is harmless.");
    }

    /** The nearest such call that the site makes, itself or through the project's methods, as {@code type#method}. */
    Optional<String> firstReached(Site site, Predicate<String> sought) {
        Deque<String> next = (site.method == null ? site.methodsOfClass().stream() : Stream.of(site.method))
                .map(J.MethodDeclaration::getMethodType)
                .filter(Objects::nonNull)
                .map(Effects::keyOf)
                .collect(Collectors.toCollection(ArrayDeque::new));
        Set<String> seen = new HashSet<>(next);
        while (!next.isEmpty()) {
            String call = next.remove();
            if (sought.test(call)) {
                return Optional.of(call);
            }
            calls.getOrDefault(call, Set.of()).stream().filter(seen::add).forEach(next::add);
        }
        return Optional.empty();
    }

    private static String keyOf(JavaType.Method method) {
        return method.getDeclaringType().getFullyQualifiedName() + "#" + method.getName();
    }
}
