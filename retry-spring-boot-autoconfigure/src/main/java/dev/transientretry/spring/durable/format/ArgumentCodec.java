package dev.transientretry.spring.durable.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeSerializer;

/** Writes and reads the arguments of one method, by their declared types. Thread-safe. */
public final class ArgumentCodec {

    private final JsonMapper mapper;
    private final List<JavaType> types;
    private final List<String> typeNames;

    private final List<ObjectReader> readers;
    private final int mostBytes;

    ArgumentCodec(JsonMapper mapper, List<JavaType> types, int mostBytes) {
        this.mapper = mapper;
        this.types = types;
        this.typeNames = types.stream().map(JavaType::toCanonical).toList();

        this.readers = types.stream().map(mapper::readerFor).toList();
        this.mostBytes = mostBytes;
    }

    /** The declared types, with their type arguments. */
    public List<String> typeNames() {
        return typeNames;
    }

    /**
     * The arguments as a JSON array.
     *
     * @throws UnfitException if they are too large, which is seen as the limit is passed, or would not come back exactly
     */
    public String write(@Nullable Object[] arguments) {
        Buffer buffer = new Buffer(mostBytes);
        try {
            mapper.writeValue(buffer, new Written(arguments));
        } catch (RuntimeException failure) {
            throw buffer.overflowed
                    ? new UnfitException(
                            "its arguments take more than " + mostBytes
                                    + " bytes as JSON; pass a reference to the data, or raise transient-retry.store.max-payload")
                    : new UnfitException("its arguments cannot be written as JSON", failure);
        }
        String json = buffer.toString(UTF_8);
        // Later, an attempt may have changed what there is to compare with.
        String difference = Likeness.difference(arguments, read(json));
        if (difference != null) {
            throw new UnfitException("its arguments would not be replayed exactly: " + difference);
        }
        return json;
    }

    /**
     * Reads what {@link #write} wrote.
     *
     * @throws UnfitException if it does not fit the declared types
     */
    public @Nullable Object[] read(String arguments) {
        @Nullable Object[] values = new Object[readers.size()];
        try (JsonParser json = mapper.createParser(arguments)) {
            boolean array = json.nextToken() == JsonToken.START_ARRAY;
            int count = 0;
            while (array && json.nextToken() != JsonToken.END_ARRAY) {
                values[count] = readers.get(count).readValue(json);
                count++;
            }
            Assert.isTrue(array && count == values.length, "Expected an array with a value for each parameter");
        } catch (RuntimeException failure) {
            throw new UnfitException(
                    "its arguments cannot be read as " + String.join(", ", typeNames) + Misfits.describe(failure),
                    failure);
        }
        return values;
    }

    /**
     * A writer for the declared type would cut a subclass down to it, at any depth. This writes the subclass whole, so
     * that reading it back fails.
     */
    private final class Written extends JacksonSerializable.Base {

        private final @Nullable Object[] arguments;

        Written(@Nullable Object[] arguments) {
            this.arguments = arguments;
        }

        @Override
        public void serialize(JsonGenerator json, SerializationContext context) {
            json.writeStartArray();
            for (int i = 0; i < arguments.length; i++) {
                Object argument = arguments[i];
                if (argument == null) {
                    json.writeNull();
                } else {
                    JavaType declared = types.get(i);
                    boolean exact = declared.isFinal() || declared.isContainerType();
                    JavaType actual =
                            exact ? declared : context.constructSpecializedType(declared, argument.getClass());
                    context.findTypedValueSerializer(actual, true).serialize(argument, json, context);
                }
            }
            json.writeEndArray();
        }

        @Override
        public void serializeWithType(JsonGenerator json, SerializationContext context, TypeSerializer unused) {
            serialize(json, context);
        }
    }

    private static final class Buffer extends ByteArrayOutputStream {

        private final int limit;
        boolean overflowed;

        Buffer(int limit) {
            this.limit = limit;
        }

        @Override
        public synchronized void write(byte[] bytes, int from, int length) {
            if (length > limit - count) {
                overflowed = true;
                throw new IllegalStateException("Too large");
            }
            super.write(bytes, from, length);
        }
    }
}
