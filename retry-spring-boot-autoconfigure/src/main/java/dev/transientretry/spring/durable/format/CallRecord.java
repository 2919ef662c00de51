package dev.transientretry.spring.durable.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.DigestUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * One stored call.
 *
 * @param arguments a JSON array, which is copied from record to record and never rewritten
 * @param key the idempotency key
 * @param trace the propagation headers of the trace that made the call
 */
public record CallRecord(
        String policy, Address address, String arguments, String key, Map<String, String> trace, Progress progress) {

    private static final int VERSION = 1;
    private static final JsonMapper JSON = JsonMapper.builder(factory())
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** The method that is called. The names are only ever compared with those of annotated methods. */
    public record Address(String bean, String type, String method, List<String> parameters) {

        /** {@code Class.method}, as in meters and logs. */
        public String shortName() {
            return type.substring(Math.max(type.lastIndexOf('.'), type.lastIndexOf('$')) + 1) + "." + method;
        }

        /** A digest of the address, by which a query can tell the calls of one method from the rest. */
        public String route() {
            return DigestUtils.md5DigestAsHex(
                    (bean + " " + type + " " + method + " " + String.join(" ", parameters)).getBytes(UTF_8));
        }
    }

    /**
     * How far a call has come.
     *
     * @param attempts all attempts so far, in memory and stored
     * @param replays those made under the schedule
     * @param since when the schedule began; null in a dead letter, whose next replay begins it again
     * @param lastFailure a class and a status, or why the call cannot be run
     */
    public record Progress(
            int attempts, int replays, @Nullable Instant since, String lastFailure) {}

    /** This call, further on. */
    public CallRecord with(Progress next) {
        return new CallRecord(policy, address, arguments, key, trace, next);
    }

    /** This call as a dead letter, which gets the whole schedule again if someone replays it. */
    public CallRecord asDeadLetter(String lastFailure) {
        return with(new Progress(progress.attempts(), 0, null, lastFailure));
    }

    /** The record as JSON in UTF-8. */
    public byte[] write() {
        ObjectNode json = JSON.createObjectNode()
                .put("version", VERSION)
                .put("policy", policy)
                .put("bean", address.bean())
                .put("type", address.type())
                .put("method", address.method());
        address.parameters().forEach(json.putArray("parameters")::add);
        json.putRawValue("arguments", new RawValue(arguments)).put("key", key);
        ObjectNode headers = json.putObject("trace");
        trace.forEach(headers::put);
        json.put("attempts", progress.attempts())
                .put("replays", progress.replays())
                .put("since", Objects.toString(progress.since(), null))
                .put("lastFailure", progress.lastFailure());
        return JSON.writeValueAsBytes(json);
    }

    /**
     * Reads what {@link #write} wrote.
     *
     * @throws UnfitException if it is damaged, or of another version
     */
    public static CallRecord read(byte[] data) {
        try {
            ObjectNode json = withArgumentsAsText(data);
            int version = json.required("version").intValue();
            if (version != VERSION) {
                throw UnfitException.here(
                        "its format version is " + version + ", and this node reads " + VERSION, "other-version", null);
            }
            List<String> parameters = new ArrayList<>();
            json.required("parameters").forEach(each -> parameters.add(each.stringValue()));
            Map<String, String> trace = new LinkedHashMap<>();
            json.path("trace").forEachEntry((name, value) -> trace.put(name, value.asString()));
            return new CallRecord(
                    text(json, "policy"),
                    new Address(text(json, "bean"), text(json, "type"), text(json, "method"), parameters),
                    text(json, "arguments"),
                    text(json, "key"),
                    trace,
                    new Progress(
                            count(json, "attempts"),
                            count(json, "replays"),
                            json.hasNonNull("since") ? Instant.parse(text(json, "since")) : null,
                            text(json, "lastFailure")));
        } catch (JacksonException | DateTimeException | IllegalArgumentException | IndexOutOfBoundsException damaged) {
            throw new UnfitException("its record is damaged", damaged);
        }
    }

    /** Reads whatever it has written: the size of a record is limited, and its depth is as it is written. */
    static JsonFactory factory() {
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNumberLength(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .maxNestingDepth(StreamWriteConstraints.DEFAULT_MAX_DEPTH + 1)
                        .build())
                .build();
    }

    private static int count(JsonNode json, String name) {
        int count = json.required(name).intValue();
        Assert.isTrue(count >= 0, "A count is negative");
        return count;
    }

    /** Parsing the arguments here, without their types, would round their numbers. */
    private static ObjectNode withArgumentsAsText(byte[] data) {
        ObjectNode json = JSON.createObjectNode();
        try (JsonParser parser = JSON.createParser(data)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("arguments")) {
                    int from = (int) parser.currentTokenLocation().getByteOffset();
                    int to = (int) parser.skipChildren().currentLocation().getByteOffset();
                    json.put(name, new String(data, from, to - from, UTF_8));
                } else {
                    json.set(name, JSON.readTree(parser));
                }
            }
        }
        return json;
    }

    private static String text(JsonNode json, String name) {
        return json.required(name).asString();
    }
}
