package dev.transientretry.spring.durable.format;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.JsonNode;

/** Compares an argument with what came back from its JSON, down to each field, since {@code equals} may look at few or none. */
final class Likeness {

    /** Makers of collections that do nothing but hold their elements. */
    private static final Pattern PLAIN_COLLECTIONS = Pattern.compile(
            "(java\\.util|kotlin\\.collections|com\\.google\\.common\\.collect|org\\.hibernate\\.collection)\\.(?!IdentityHashMap).*");

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            ReflectionUtils.doWithFields(
                    type, fields::add, field -> RoundTrip.holdsState(field) && field.trySetAccessible());
            return List.copyOf(fields);
        }
    };

    /** The objects that are being compared, so that a cycle ends. */
    private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>(4));

    private Likeness() {}

    /** How the copy differs, as a clause with no value in it; null if it does not. */
    static @Nullable String difference(@Nullable Object original, @Nullable Object copy) {
        return new Likeness().of(original, copy);
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable String of(@Nullable Object original, @Nullable Object copy) {
        if (original == copy || (original instanceof JsonNode && copy instanceof JsonNode)) {
            return null;
        } else if (original == null || copy == null) {
            return original == null
                    ? "a null would come back as a " + name(requireNonNull(copy))
                    : "a " + name(original) + " would come back as null";
        } else if (original instanceof String || ClassUtils.isPrimitiveWrapper(original.getClass())) {
            return unless(original.equals(copy), original);
        } else if (!open.add(original)) {
            return null;
        }
        try {
            return inDepth(original, copy);
        } finally {
            open.remove(original);
        }
    }

    private @Nullable String inDepth(Object original, Object copy) {
        boolean container = (original instanceof Map && copy instanceof Map)
                || (original instanceof Collection && copy instanceof Collection);
        if (original.getClass() != copy.getClass()
                && !(container && isPlain(original.getClass()))
                && !(original instanceof ByteBuffer)) {
            return "a " + name(original) + " would come back as a " + name(copy);
        } else if (container) {
            String own = original.getClass() == copy.getClass() && !isPlain(original.getClass())
                    ? ofOwnFields(original, copy)
                    : null;
            return own != null ? own : ofContainer(original, copy);
        } else if (original instanceof Object[] array) {
            return inOrder(Arrays.asList(array), Arrays.asList((Object[]) copy));
        } else if (original instanceof Optional<?> optional) {
            return of(optional.orElse(null), ((Optional<?>) copy).orElse(null));
        } else if (original instanceof AtomicReference<?> reference) {
            return of(reference.get(), ((AtomicReference<?>) copy).get());
        } else if (original instanceof Map.Entry<?, ?> entry && isOfJdk(original)) {
            return ofEntry(entry, (Map.Entry<?, ?>) copy);
        } else if (original instanceof Pattern pattern && pattern.flags() != ((Pattern) copy).flags()) {
            return "a Pattern would lose its flags; write them into it, as in (?i)";
        } else if (original.getClass().isArray() || original instanceof Enum) {
            return unless(Objects.deepEquals(original, copy), original);
        } else if (isOfJdk(original)) {
            boolean same = !(original instanceof URL) && original.equals(copy);
            return unless(
                    same || (isKnownByText(original) && original.toString().equals(copy.toString())), original);
        }
        return ofOwnFields(original, copy);
    }

    private @Nullable String ofOwnFields(Object original, Object copy) {
        for (Field field : FIELDS.get(original.getClass())) {
            String difference = of(ReflectionUtils.getField(field, original), ReflectionUtils.getField(field, copy));
            if (difference != null) {
                return difference.startsWith("in ")
                        ? difference
                        : "in " + original.getClass().getSimpleName() + "." + field.getName() + ", " + difference;
            }
        }
        return null;
    }

    private @Nullable String ofContainer(Object original, Object copy) {
        Collection<?> elements = original instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) original;
        Collection<?> copies = copy instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) copy;
        if (hasOwnOrder(original) || (elements instanceof Set<?> keys && ignoresCase(keys, copies))) {
            return "a " + name(original) + " would lose its own way to compare";
        } else if (original instanceof Map<?, ?> map) {
            return inAnyOrder(map.entrySet(), ((Map<?, ?>) copy).entrySet());
        }
        return copy instanceof Set ? inAnyOrder(elements, copies) : inOrder(elements, copies);
    }

    private @Nullable String inOrder(Collection<?> originals, Collection<?> copies) {
        String difference = originals.size() == copies.size() ? null : "a collection would change its size";
        Iterator<?> others = copies.iterator();
        for (Iterator<?> each = originals.iterator(); difference == null && each.hasNext(); ) {
            difference = ofElement(each.next(), others.next());
        }
        return difference;
    }

    /** A hash table may come back in another order. */
    private @Nullable String inAnyOrder(Collection<?> originals, Collection<?> copies) {
        String difference = inOrder(originals, copies);
        if (difference == null || originals.size() != copies.size()) {
            return difference;
        }
        Map<@Nullable Object, @Nullable Object> byKey = new HashMap<>();
        copies.forEach(each -> byKey.put(keyOf(each), each));
        return originals.stream()
                        .allMatch(each -> byKey.containsKey(keyOf(each))
                                ? ofElement(each, byKey.get(keyOf(each))) == null
                                : copies.stream().anyMatch(other -> ofElement(each, other) == null))
                ? null
                : difference;
    }

    private @Nullable String ofElement(@Nullable Object original, @Nullable Object copy) {
        return original instanceof Map.Entry<?, ?> entry && copy instanceof Map.Entry<?, ?> other
                ? ofEntry(entry, other)
                : of(original, copy);
    }

    private @Nullable String ofEntry(Map.Entry<?, ?> original, Map.Entry<?, ?> copy) {
        String difference = of(original.getKey(), copy.getKey());
        return difference != null ? difference : of(original.getValue(), copy.getValue());
    }

    private static @Nullable Object keyOf(@Nullable Object element) {
        return element instanceof Map.Entry<?, ?> entry ? entry.getKey() : element;
    }

    private static boolean hasOwnOrder(Object container) {
        Object order = container instanceof SortedMap<?, ?> map
                ? map.comparator()
                : container instanceof SortedSet<?> set
                        ? set.comparator()
                        : container instanceof PriorityQueue<?> queue ? queue.comparator() : null;
        return order != null && !order.equals(Comparator.naturalOrder());
    }

    /** An unmodifiable view hides the kind of its map, so it is asked for a key in another case. */
    private static boolean ignoresCase(Set<?> keys, Collection<?> copies) {
        return keys.stream()
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .flatMap(key -> Stream.of(key.toUpperCase(Locale.ROOT), key.toLowerCase(Locale.ROOT))
                        .filter(other -> !other.equals(key)))
                .limit(1)
                .anyMatch(other -> keys.contains(other) && !copies.contains(other));
    }

    /** A URL's equals looks up its host, and some types have no equals at all. */
    private static boolean isKnownByText(Object value) {
        return value instanceof URL
                || ClassUtils.getMethod(value.getClass(), "equals", Object.class)
                                .getDeclaringClass()
                        == Object.class;
    }

    /** A subclass that adds nothing, as one that is only filled between double braces, is as plain as its parent. */
    private static boolean isPlain(Class<?> type) {
        return PLAIN_COLLECTIONS.matcher(type.getName()).matches()
                || (type.isAnonymousClass() && type.getDeclaredMethods().length == 0 && isPlain(type.getSuperclass()));
    }

    private static boolean isOfJdk(Object value) {
        ClassLoader loader = value.getClass().getClassLoader();
        return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    }

    private static @Nullable String unless(boolean same, Object original) {
        return same ? null : "a " + name(original) + " would come back with another value";
    }

    private static String name(Object value) {
        return value.getClass().getName();
    }
}
