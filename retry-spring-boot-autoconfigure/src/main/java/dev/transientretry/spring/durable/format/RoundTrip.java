package dev.transientretry.spring.durable.format;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;
import tools.jackson.databind.jsontype.NamedType;

/** Walks a type and all that it holds, looking for whatever JSON would lose or could not bring back. */
public final class RoundTrip {

    /** The problem is a clause, and the remedy a sentence. */
    public record Obstacle(String problem, String remedy) {}

    private static final String NAME_SUBTYPES =
            "Declare a concrete type, or name the subtypes with @JsonTypeInfo(use = NAME) and @JsonSubTypes.";

    /** Types that Jackson reads and writes without complaint, and does not get right. */
    private static final Map<String, String> LOSSY = Map.of(
            "java.lang.Object",
                    "Declare the real type, such as a record or Map<String, String>; for free-form data, JsonNode.",
            "java.io.Serializable", "Declare the real type.",
            "java.lang.Number", "Declare the real type, such as long or BigDecimal.",
            "java.lang.Class", "Pass an enum: stored data never chooses a class.",
            "java.sql.Timestamp", "Use Instant.",
            "java.util.Calendar", "Use ZonedDateTime.",
            "java.util.GregorianCalendar", "Use ZonedDateTime.");

    private final JsonMapper mapper;
    private final Set<JavaType> seen = new HashSet<>();
    private final List<Obstacle> found = new ArrayList<>();

    RoundTrip(JsonMapper mapper, JavaType type) {
        this.mapper = mapper;
        visit(type, type.getRawClass().getSimpleName());
    }

    List<Obstacle> obstacles() {
        return found;
    }

    List<Class<?>> classes() {
        return seen.stream().<Class<?>>map(JavaType::getRawClass).toList();
    }

    private void visit(JavaType type, String path) {
        Class<?> raw = type.getRawClass();
        if (!seen.add(type) || JsonNode.class.isAssignableFrom(raw)) {
            return;
        }
        String remedy = LOSSY.get(raw.getName());
        if (remedy != null) {
            add(
                    path,
                    "is declared as " + raw.getSimpleName() + ", which does not come back from JSON as it was",
                    remedy);
            return;
        }
        try {
            if (type.isContainerType() || type.isReferenceType() || raw == Iterable.class) {
                visitContents(type, path);
            } else {
                visitValue(type, path);
            }
        } catch (InvalidDefinitionException unreadable) {
            add(
                    path,
                    "is a " + raw.getName() + ", which cannot be made from JSON",
                    type.isAbstract()
                            ? NAME_SUBTYPES
                            : "Make it a record, or give it a constructor without parameters or a @JsonCreator.");
        }
    }

    private void visitContents(JavaType type, String path) {
        if (type.isMapLikeType()) {
            visit(type.getKeyType(), "a key of " + path);
        }
        JavaType content = type.hasContentType() ? type.getContentType() : type.containedTypeOrUnknown(0);
        visit(content, "an element of " + path);
        JavaType sortedBy = type.isTypeOrSubTypeOf(SortedSet.class)
                ? content
                : type.isTypeOrSubTypeOf(SortedMap.class) ? type.getKeyType() : null;
        if (sortedBy != null && !sortedBy.isTypeOrSubTypeOf(Comparable.class)) {
            add(path, "is sorted by a comparator, which JSON does not keep", "Declare a List, a Set or a Map.");
        }
        if (found.isEmpty()) {
            probe(type, type.isMapLikeType() ? "{}" : "[]");
        }
    }

    private void visitValue(JavaType type, String path) {
        JsonTypeInfo typeInfo = AnnotationUtils.findAnnotation(type.getRawClass(), JsonTypeInfo.class);
        if (namesClasses(typeInfo, path)) {
            return;
        }
        if (typeInfo != null) {
            List<Class<?>> subtypes = subtypes(type);
            if (subtypes.isEmpty() && type.isAbstract()) {
                add(path, "is abstract, and none of its subtypes is named", NAME_SUBTYPES);
            }
            subtypes.forEach(each -> visit(mapper.constructType(each), each.getSimpleName()));
        }
        List<BeanProperty> properties = properties(type);
        if (properties != null
                && type.isConcrete()
                && type.getRawClass().getName().startsWith("java.")) {
            add(
                    path,
                    "is a " + type.getRawClass().getName() + ", which has no JSON form",
                    "Pass the data that it holds.");
            return;
        }
        if (properties != null) {
            visitProperties(type, properties, path);
        }
        if (found.isEmpty()) {
            probe(type, "{}");
        }
    }

    private void visitProperties(JavaType type, List<BeanProperty> properties, String path) {
        Set<String> written = new HashSet<>();
        for (BeanProperty property : properties) {
            JsonProperty annotation = property.getAnnotation(JsonProperty.class);
            if (annotation != null && annotation.access() == JsonProperty.Access.READ_ONLY) {
                continue;
            }
            String member =
                    property.getMember() == null ? "" : property.getMember().getName();
            Stream.of(property.getName(), member, member.replaceFirst("^(get|is)", ""))
                    .forEach(name -> written.add(name.toLowerCase(Locale.ROOT)));
            String place = path + "." + property.getName();
            JsonTypeInfo typeInfo = property.getAnnotation(JsonTypeInfo.class);
            boolean ownFormat = property.getAnnotation(JsonSerialize.class) != null
                    && property.getAnnotation(JsonDeserialize.class) != null;
            if (!namesClasses(typeInfo, place) && typeInfo == null && !ownFormat) {
                visit(property.getType(), place);
            }
        }
        ReflectionUtils.doWithFields(
                type.getRawClass(),
                field -> add(
                        path + "." + field.getName(),
                        "is left out of the JSON, so a replay would not get it",
                        "Pass a type that has no ignored or one-way property, or make the field transient if a replay can do without it."),
                field -> holdsState(field) && !written.contains(field.getName().toLowerCase(Locale.ROOT)));
    }

    /** The properties of a type that is written as an object; null for any other. */
    private @Nullable List<BeanProperty> properties(JavaType type) {
        AtomicReference<@Nullable List<BeanProperty>> result = new AtomicReference<>();
        mapper.acceptJsonFormatVisitor(type, new JsonFormatVisitorWrapper.Base() {
            @Override
            public JsonObjectFormatVisitor expectObjectFormat(JavaType unused) {
                List<BeanProperty> properties = new ArrayList<>();
                result.set(properties);
                return new JsonObjectFormatVisitor.Base(getContext()) {
                    @Override
                    public void property(BeanProperty property) {
                        properties.add(property);
                    }

                    @Override
                    public void optionalProperty(BeanProperty property) {
                        properties.add(property);
                    }
                };
            }
        });
        return result.get();
    }

    /** Jackson says that it cannot make a type only when it is asked to read one. */
    private void probe(JavaType type, String empty) {
        try {
            mapper.readValue(empty, type);
        } catch (RuntimeException refused) {
            // Any other refusal is of the empty value, and says nothing against the type.
            if (refused instanceof InvalidDefinitionException) {
                throw refused;
            }
        }
    }

    private boolean namesClasses(@Nullable JsonTypeInfo typeInfo, String path) {
        boolean byClass = typeInfo != null
                && (typeInfo.use() == JsonTypeInfo.Id.CLASS || typeInfo.use() == JsonTypeInfo.Id.MINIMAL_CLASS);
        if (byClass) {
            add(path, "has its class named in the JSON, and stored data never chooses a class", NAME_SUBTYPES);
        }
        return byClass;
    }

    private void add(String path, String problem, String remedy) {
        found.add(new Obstacle(path + " " + problem, remedy));
    }

    private List<Class<?>> subtypes(JavaType type) {
        SerializationConfig config = mapper.serializationConfig();
        AnnotatedClass annotated = config.classIntrospectorInstance().introspectClassAnnotations(type);
        return config.getSubtypeResolver().collectAndResolveSubtypesByClass(config, annotated).stream()
                .<Class<?>>map(NamedType::getType)
                .filter(each -> !type.hasRawClass(each) && type.getRawClass().isAssignableFrom(each))
                .toList();
    }

    static boolean holdsState(Field field) {
        return !Modifier.isStatic(field.getModifiers())
                && !Modifier.isTransient(field.getModifiers())
                && !field.isSynthetic();
    }
}
