package dev.transientretry.spring.aop;

import dev.transientretry.internal.fault.ApplicationCode;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.nio.Buffer;
import java.nio.channels.Channel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.InputStreamResource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;

/** Finds the arguments that an attempt uses up, so that a retry would send what is left, or write a second time. */
final class SpentArguments {

    private static final List<Class<?>> USED_UP = List.of(
            InputStream.class,
            Reader.class,
            OutputStream.class,
            Writer.class,
            Channel.class,
            BaseStream.class,
            Iterator.class,
            Enumeration.class,
            InputStreamResource.class,
            DataBuffer.class);

    private static final int DEEPEST = 4;

    /** What a look at any object of one class would find out. */
    private record Shape(boolean simple, boolean usedUp, boolean plainContainer, List<Field> fields) {}

    private static final Map<Class<?>, Shape> SHAPES = new ConcurrentReferenceHashMap<>();

    private SpentArguments() {}

    /** The type that is used up: this one, or one that it is declared to hold. Null if there is none. */
    static @Nullable Class<?> declaredIn(ResolvableType parameter) {
        return declaredIn(parameter, 0);
    }

    /** As {@link #declaredIn}, for what the declared types did not show. */
    static @Nullable Class<?> heldBy(@Nullable Object[] arguments, ApplicationCode application) {
        return heldByAny(Arrays.asList(arguments), application, Collections.newSetFromMap(new IdentityHashMap<>(4)), 0);
    }

    /** What puts each argument that is a buffer back to where it stands now; null if there is none. */
    static @Nullable Runnable rewinder(@Nullable Object[] arguments) {
        Runnable all = null;
        for (Object argument : arguments) {
            if (argument instanceof Buffer buffer) {
                int position = buffer.position();
                int limit = buffer.limit();
                Runnable others = all;
                all = () -> {
                    buffer.limit(limit).position(position);
                    if (others != null) {
                        others.run();
                    }
                };
            }
        }
        return all;
    }

    private static @Nullable Class<?> declaredIn(ResolvableType declared, int depth) {
        Class<?> type = declared.toClass();
        if (isUsedUp(type, depth > 0)) {
            return type;
        }
        Stream<ResolvableType> parts = depth == DEEPEST
                ? Stream.empty()
                : declared.isArray()
                        ? Stream.of(declared.getComponentType())
                        : type.isRecord()
                                ? Stream.of(type.getRecordComponents())
                                        .map(RecordComponent::getGenericType)
                                        .map(part -> ResolvableType.forType(part, declared))
                                : Collection.class.isAssignableFrom(type)
                                                || Map.class.isAssignableFrom(type)
                                                || type == Optional.class
                                        ? Stream.of(declared.getGenerics())
                                        : Stream.empty();
        return parts.map(part -> declaredIn(part, depth + 1))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static @Nullable Class<?> heldByAny(
            Collection<?> values, ApplicationCode application, Set<Object> seen, int depth) {
        for (Object value : values) {
            Shape shape = value == null ? null : SHAPES.computeIfAbsent(value.getClass(), SpentArguments::shapeOf);
            if (value == null || shape == null || shape.simple()) {
                continue;
            } else if (shape.usedUp() && !(depth == 0 && value instanceof Buffer)) {
                return value.getClass();
            }
            Class<?> inside = depth < DEEPEST && seen.add(value)
                    ? heldByAny(partsOf(value, shape, application), application, seen, depth + 1)
                    : null;
            if (inside != null) {
                return inside;
            }
        }
        return null;
    }

    private static Collection<?> partsOf(Object value, Shape shape, ApplicationCode application) {
        if (value instanceof Object[] array) {
            return Arrays.asList(array);
        } else if (shape.plainContainer()) {
            return Arrays.asList((value instanceof Map<?, ?> map ? map.values() : (Collection<?>) value).toArray());
        }
        return shape.fields().stream()
                .filter(field -> application.contains(field.getDeclaringClass().getName()) && field.trySetAccessible())
                .map(field -> ReflectionUtils.getField(field, value))
                .toList();
    }

    private static Shape shapeOf(Class<?> type) {
        // Only the JDK's collections are opened, since another might load its elements.
        boolean container = type.isArray()
                || ((Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
                        && type.getName().matches("java\\.util\\.(Array|Linked|Hash|Tree|Immutable).*"));
        List<Field> fields = new ArrayList<>();
        if (!type.isSynthetic() && !BeanUtils.isSimpleValueType(type)) {
            ReflectionUtils.doWithFields(
                    type,
                    fields::add,
                    field -> !Modifier.isStatic(field.getModifiers())
                            && !field.isSynthetic()
                            && !BeanUtils.isSimpleProperty(field.getType()));
        }
        boolean usedUp = isUsedUp(type, true);
        return new Shape(
                BeanUtils.isSimpleProperty(type) || (!usedUp && !container && fields.isEmpty()),
                usedUp,
                container,
                fields);
    }

    /** A buffer that is itself the argument is rewound. */
    private static boolean isUsedUp(Class<?> type, boolean buffersToo) {
        return USED_UP.stream().anyMatch(once -> once.isAssignableFrom(type))
                || (buffersToo && Buffer.class.isAssignableFrom(type));
    }
}
