package dev.transientretry.spring.durable.format;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.springframework.core.ResolvableType.forClass;
import static org.springframework.core.ResolvableType.forClassWithGenerics;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.ResolvableType;
import org.springframework.util.LinkedCaseInsensitiveMap;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.deser.std.FromStringDeserializer;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.ser.std.NullSerializer;
import tools.jackson.databind.ser.std.ToStringSerializer;

class ArgumentFormatTest {

    private final ArgumentFormat format = new ArgumentFormat(10_000);

    enum Colour {
        RED,
        GREEN {
            @Override
            boolean go() {
                return true;
            }
        };

        boolean go() {
            return false;
        }

        @Override
        public String toString() {
            return "a colour";
        }
    }

    record Line(@JsonProperty("code") String sku, long count, BigDecimal price) {
        Line {
            requireNonNull(sku);
        }

        public boolean isFree() {
            return price.signum() == 0;
        }
    }

    record Tree<T>(T value, List<Tree<T>> children) {}

    record Empty() {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    sealed interface Payment {}

    record Card(String token) implements Payment {}

    record Voucher(int cents) implements Payment {}

    static class Shy {
        private String hidden = "unset";
        private final List<String> notes = new ArrayList<>();

        Shy fill() {
            hidden = "set";
            notes.add("note");
            return this;
        }

        public int getLength() {
            return hidden.length() + notes.size();
        }
    }

    static final class Bold extends Shy {
        int extra = 1;
    }

    static final class Immutable {
        final String name;
        final int size;

        public Immutable(String name, int size) {
            this.name = name;
            this.size = size;
        }
    }

    static Stream<Arguments> values() {
        return Stream.of(
                arguments(forClass(long.class), Long.MIN_VALUE),
                arguments(forClass(char.class), '\0'),
                arguments(forClass(double.class), Double.NaN),
                arguments(forClass(double.class), -0.0),
                arguments(forClass(double.class), Double.MIN_VALUE),
                arguments(forClass(float.class), 7.038531e-26f),
                arguments(forClass(String.class), null),
                arguments(forClass(String.class), "é \0 \" ] \uD83D\uDE00 half \uD83D!"),
                arguments(forClass(BigDecimal.class), new BigDecimal("0.1000000000000000000000000000010")),
                arguments(forClass(BigDecimal.class), new BigDecimal("1E+400")),
                arguments(forClass(BigInteger.class), BigInteger.TWO.pow(4000)),
                arguments(forClass(Instant.class), Instant.parse("2026-01-01T00:00:00.123456789Z")),
                arguments(forClass(ZonedDateTime.class), ZonedDateTime.parse("2026-10-25T02:30+01:00[Europe/Paris]")),
                arguments(forClass(OffsetDateTime.class), OffsetDateTime.parse("2026-10-25T02:30:00.000000001+05:45")),
                arguments(forClass(Duration.class), Duration.ofSeconds(-1, 1)),
                arguments(forClass(Date.class), Date.from(Instant.ofEpochMilli(1_234_567_890_123L))),
                arguments(forClass(UUID.class), new UUID(1, 2)),
                arguments(forClass(URI.class), URI.create("http://localhost/a%20b")),
                arguments(forClass(Locale.class), Locale.CANADA_FRENCH),
                arguments(forClass(byte[].class), new byte[] {0, -1}),
                arguments(forClass(String[].class), new String[] {"a", null}),
                arguments(forClass(Colour.class), Colour.GREEN),
                arguments(forClass(Line.class), new Line("a", Long.MAX_VALUE, new BigDecimal("1.50"))),
                arguments(forClass(Empty.class), new Empty()),
                arguments(forClass(Payment.class), new Voucher(5)),
                arguments(
                        forClass(JsonNode.class),
                        JsonNodeFactory.instance.objectNode().put("n", new BigDecimal("1.000000000000000000010"))),
                arguments(forClassWithGenerics(Optional.class, Long.class), Optional.of(1L)),
                arguments(forClassWithGenerics(List.class, Payment.class), List.of(new Card("t"), new Voucher(1))),
                arguments(forClassWithGenerics(Set.class, String.class), new LinkedHashSet<>(List.of("z", "a", "m"))),
                arguments(forClassWithGenerics(EnumSet.class, Colour.class), EnumSet.of(Colour.RED)),
                arguments(forClassWithGenerics(Map.class, Integer.class, Long.class), Map.of(1, 2L)),
                arguments(
                        forClassWithGenerics(Tree.class, Long.class),
                        new Tree<>(1L, List.of(new Tree<>(2L, List.of())))));
    }

    @ParameterizedTest
    @MethodSource("values")
    void aValueComesBackExactly(ResolvableType type, Object value) {
        assertThat(format.obstacles(type)).isEmpty();
        Object[] back = throughARecord(format, type, value);

        assertThat(Objects.deepEquals(back[0], value)).as("%s", back[0]).isTrue();
        assertThat(Arrays.deepToString(back)).isEqualTo(Arrays.deepToString(new Object[] {value}));
    }

    @Test
    void aClassComesBackWithItsPrivateFieldsWhateverItsGetters() {
        for (Object value : List.of(new Shy().fill(), new Immutable("a", 2))) {
            assertThat(format.obstacles(forClass(value.getClass()))).isEmpty();
            assertThat(throughARecord(format, forClass(value.getClass()), value)[0])
                    .usingRecursiveComparison()
                    .isEqualTo(value);
        }
    }

    @Test
    void aSubclassWithMoreStateIsRefusedAndNotCutDown() {
        assertThatThrownBy(() -> throughARecord(format, forClass(Shy.class), new Bold()))
                .isInstanceOf(UnfitException.class);
        assertThatThrownBy(
                        () -> throughARecord(format, forClassWithGenerics(List.class, Shy.class), List.of(new Bold())))
                .isInstanceOf(UnfitException.class);
    }

    @Test
    void aFieldAddedSinceACallWasStoredIsEmptyAndOneRemovedMakesItUnreadable() {
        ArgumentCodec codec = format.codec(List.of(forClass(Line.class)));

        assertThat(codec.read("[{\"code\":\"a\",\"count\":1}]")).containsExactly(new Line("a", 1, null));
        for (String stale : List.of(
                "[{\"code\":\"a\",\"count\":1,\"gone\":2}]",
                "[{\"code\":\"a\",\"count\":1.5}]",
                "[]",
                "[null,null]",
                "[",
                "7")) {
            assertThatThrownBy(() -> codec.read(stale)).as(stale).isInstanceOf(UnfitException.class);
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface ByClassName {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    interface WithoutSubtypes {}

    record Loose(String name, Map<String, Object> details) {}

    record Secretive(String name, @JsonIgnore String password) {}

    record OneWay(
            @JsonProperty(access = JsonProperty.Access.READ_ONLY)
            String id) {}

    record Chooser(
            @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Shy any) {}

    static final class Money {
        final long cents;

        Money(long euros, long cents) {
            this.cents = euros * 100 + cents;
        }

        Money(String text, int radix) {
            this.cents = Long.parseLong(text, radix);
        }

        @Override
        public String toString() {
            return Long.toString(cents);
        }
    }

    static Stream<Arguments> unfitTypes() {
        return Stream.of(
                arguments(forClass(Object.class), "Object is declared as Object"),
                arguments(forClass(List.class), "an element of List"),
                arguments(forClass(Number.class), "Number"),
                arguments(forClass(Class.class), "Class"),
                arguments(forClass(Timestamp.class), "Timestamp"),
                arguments(forClass(Runnable.class), "Runnable"),
                arguments(forClass(Thread.class), "Thread"),
                arguments(forClass(org.springframework.core.io.Resource.class), "Resource"),
                arguments(forClassWithGenerics(Supplier.class, String.class), "Supplier"),
                arguments(forClassWithGenerics(Iterable.class, Object.class), "Iterable"),
                arguments(forClassWithGenerics(Map.class, Line.class, String.class), "Map"),
                arguments(forClassWithGenerics(SortedSet.class, Line.class), "SortedSet"),
                arguments(forClass(Loose.class), "an element of Loose.details"),
                arguments(forClass(Secretive.class), "Secretive.password is left out"),
                arguments(forClass(OneWay.class), "OneWay.id is left out"),
                arguments(forClass(ByClassName.class), "never chooses a class"),
                arguments(forClass(Chooser.class), "never chooses a class"),
                arguments(forClass(WithoutSubtypes.class), "WithoutSubtypes"),
                arguments(forClass(Money.class), "cannot be made from JSON"));
    }

    @ParameterizedTest
    @MethodSource("unfitTypes")
    void aTypeThatWouldNotComeBackIsNamedWithThePlaceInIt(ResolvableType type, String problem) {
        assertThat(format.obstacles(type))
                .first()
                .extracting(RoundTrip.Obstacle::problem)
                .asString()
                .contains(problem);
    }

    static final class MoneyReader extends FromStringDeserializer<Money> {

        MoneyReader() {
            super(Money.class);
        }

        @Override
        protected Money _deserialize(String text, DeserializationContext context) {
            return new Money(text, 10);
        }
    }

    record Dressed(
            @JsonFormat(pattern = "yyyy-MM-dd HH:mm") LocalDateTime at,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> tags,
            @JsonSerialize(using = NullSerializer.class) String masked,

            @JsonSerialize(using = ToStringSerializer.class) @JsonDeserialize(using = MoneyReader.class)
            Money price) {}

    @Test
    void annotationsThatDressATypeForAnApiLoseNothingAndAPairOfConvertersIsUsed() {
        Dressed value =
                new Dressed(LocalDateTime.parse("2026-01-01T10:15:30.123456789"), List.of(), "card", new Money(1, 5));

        assertThat(format.obstacles(forClass(Dressed.class))).isEmpty();
        assertThat(throughARecord(format, forClass(Dressed.class), value)[0]).hasToString(value.toString());
    }

    @Test
    void argumentsAreRefusedFromOneBytePastTheLimitWithoutBeingWrittenWhole() {
        ArgumentCodec text = format.codec(List.of(forClass(String.class)));
        ArgumentCodec list = format.codec(List.of(forClassWithGenerics(List.class, String.class)));

        assertThat(text.write(new Object[] {"x".repeat(9_996)})).hasSize(10_000);
        assertThatThrownBy(() -> text.write(new Object[] {"x".repeat(9_997)}))
                .hasMessageContaining("more than 10000 bytes");
        assertThatThrownBy(() -> list.write(new Object[] {Collections.nCopies(Integer.MAX_VALUE, "x")}))
                .hasMessageContaining("max-payload");
    }

    @Test
    void aCycleIsRefused() {
        Tree<Long> loop = new Tree<>(1L, new ArrayList<>());
        loop.children().add(loop);

        assertThatThrownBy(() -> throughARecord(format, forClassWithGenerics(Tree.class, Long.class), loop))
                .isInstanceOf(UnfitException.class);
    }

    private static Object[] throughARecord(ArgumentFormat format, ResolvableType type, Object value) {
        ArgumentCodec codec = format.codec(List.of(type));
        CallRecord call = new CallRecord(
                "polícy",
                new CallRecord.Address("bean", "Type", "method", codec.typeNames()),
                codec.write(new Object[] {value}),
                "key",
                Map.of(),
                new CallRecord.Progress(1, 0, Instant.EPOCH, "failure"));
        CallRecord back = CallRecord.read(call.write());
        assertThat(back).isEqualTo(call);
        return codec.read(back.arguments());
    }

    static class Transfer {
        int cents = 500;

        int amount() {
            return cents;
        }
    }

    static final class Refund extends Transfer {
        @Override
        int amount() {
            return -cents;
        }
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    static class Lenient {
        int kept;
    }

    static final class Richer extends Lenient {
        int lost = 1;
    }

    record Pan(String digits) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        Pan {}

        @JsonValue
        String masked() {
            return "****" + digits.substring(digits.length() - 2);
        }
    }

    record Batch(List<Transfer> transfers) {}

    static Stream<Arguments> changedOnTheWay() {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.put("Secret", "secret");
        Map<String, String> springs = new LinkedCaseInsensitiveMap<>();
        ResolvableType map = ResolvableType.forClassWithGenerics(Map.class, String.class, String.class);
        SortedSet<Integer> descending = new TreeSet<>(Comparator.reverseOrder());
        return Stream.of(
                arguments(forClass(Transfer.class), new Refund(), "Refund would come back as a"),
                arguments(
                        forClass(Batch.class), new Batch(List.of(new Transfer(), new Refund())), "in Batch.transfers"),
                arguments(forClass(Lenient.class), new Richer(), "Richer"),
                arguments(forClass(Pan.class), new Pan("secret"), "in Pan.digits"),
                arguments(map, headers, "its own way to compare"),
                arguments(map, Collections.unmodifiableMap(headers), "its own way to compare"),
                arguments(map, springs, "LinkedCaseInsensitiveMap"),
                arguments(
                        ResolvableType.forClassWithGenerics(SortedSet.class, Integer.class),
                        descending,
                        "its own way to compare"),
                arguments(
                        forClass(Pattern.class), Pattern.compile("secret", Pattern.CASE_INSENSITIVE), "lose its flags"),
                arguments(forClass(java.util.Date.class), new java.sql.Timestamp(1), "Timestamp would come back"));
    }

    @ParameterizedTest
    @MethodSource("changedOnTheWay")
    void aValueThatWouldNotComeBackExactlyIsRefused(ResolvableType type, Object value, String why) {
        assertThatThrownBy(() -> format.codec(List.of(type)).write(new Object[] {value}))
                .isInstanceOf(UnfitException.class)
                .hasMessageContaining(why)
                .hasMessageNotContaining("secret");
    }

    @Test
    void whatChangesOnlyInFormIsStored() {
        Set<String> names = new HashSet<>(4096);
        IntStream.range(0, 200).forEach(i -> names.add("name " + i));
        ArgumentCodec codec = format.codec(
                List.of(ResolvableType.forClassWithGenerics(HashSet.class, String.class), forClass(Pattern.class)));

        assertThat(codec.read(codec.write(new Object[] {names, Pattern.compile("(?i)tea")}))[0])
                .isEqualTo(names);
    }

    record Painted(Colour colour, Map<String, Integer> litres, Payment payment) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
{"shade": "secret"} | Painted has no field shade
{"colour": "BLUE"} | Colour has no constant BLUE
{"payment": {"@type": "Cheque"}} | Payment has no subtype Cheque
{"litres": {"secret": "secret"}} | Painted.litres does not take what was stored
""")
    void aChangedClassIsNamedWithItsFieldOrConstant(String stored, String why) {
        assertThatThrownBy(() -> format.codec(List.of(forClass(Painted.class))).read("[" + stored + "]"))
                .hasMessageContaining(why)
                .hasMessageNotContaining("secret");
    }
}
