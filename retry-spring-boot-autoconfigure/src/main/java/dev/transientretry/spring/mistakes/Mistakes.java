package dev.transientretry.spring.mistakes;

import dev.transientretry.internal.engine.RateLimitedLog;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Collects what is wrong with an application's set-up, so that one report can list all of it. Thread-safe. */
public final class Mistakes {

    private final Set<String> found = Collections.synchronizedSet(new LinkedHashSet<>());

    /** No mistakes yet. */
    public Mistakes() {}

    /** A name with only its ASCII letters and digits, in lower case. A byte order mark goes with the rest. */
    public static String flatten(String name) {
        StringBuilder flat = new StringBuilder(name.length());
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c < 128 && Character.isLetterOrDigit(c)) {
                flat.append(Character.toLowerCase(c));
            }
        }
        return flat.toString();
    }

    /** Points to the nearest of the known names, or lists them if none is near. */
    public static String suggest(String typed, Collection<String> known) {
        return nearest(typed, known)
                .map(name -> "Did you mean " + name + "?")
                .orElse(
                        known.isEmpty()
                                ? "None is declared: declare it."
                                : "Use one of: " + String.join(", ", known) + ".");
    }

    /** The known name that the typed one is a likely misspelling of. */
    public static Optional<String> nearest(String typed, Collection<String> known) {
        String flat = flatten(typed);
        ToIntFunction<String> distance = name -> distance(flat, flatten(name));
        return known.stream()
                .min(Comparator.comparingInt(distance))
                .filter(name -> distance.applyAsInt(name) <= Math.max(2, Math.min(4, flat.length() / 3)));
    }

    /** Adds a mistake, unless it is there already. The problem is a clause, and the remedy a sentence. */
    public void add(String place, String problem, String remedy) {
        found.add(RateLimitedLog.oneLine(place + ": " + problem + ".") + System.lineSeparator() + "    "
                + RateLimitedLog.oneLine(remedy));
    }

    /** Adds all of another collection. */
    public void addAll(Mistakes other) {
        found.addAll(List.copyOf(other.found));
    }

    /** Whether nothing is wrong. */
    public boolean isEmpty() {
        return found.isEmpty();
    }

    /** Throws the report, if anything is wrong. */
    public void throwIfAny() {
        if (!isEmpty()) {
            throw new RetryConfigurationException(List.copyOf(found));
        }
    }

    /** The fewest single-letter edits that turn one word into the other. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
