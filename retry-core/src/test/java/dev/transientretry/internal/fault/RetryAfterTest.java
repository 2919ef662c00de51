package dev.transientretry.internal.fault;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryAfterTest {

    private static final Instant NOW = Instant.parse("2031-03-04T10:00:00Z");
    private static final List<String> SAMPLES = List.of(
            "120",
            "1.5",
            "Tue, 04 Mar 2031 10:02:00 GMT",
            "Tuesday, 04-Mar-31 10:02:00 GMT",
            "Tue Mar  4 10:02:00 2031");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "120",
                " 120 ",
                "0120",
                "120.0",
                "Tue, 04 Mar 2031 10:02:00 GMT",
                "Tuesday, 04-Mar-31 10:02:00 GMT",
                "Tue Mar  4 10:02:00 2031",
                "Fri, 4 mar 2031 10:02:00 GMT",
                "Tue, 04 Mar 2031 11:02:00 +0100"
            })
    void secondsAndEveryFormOfDateAreRead(String header) {
        assertThat(RetryAfter.parse(header, NOW)).isEqualTo(ofMinutes(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT"})
    void aTimeThatHasPassedAsksForNoWait(String header) {
        assertThat(RetryAfter.parse(header, NOW)).isZero();
    }

    @ParameterizedTest
    @NullAndEmptySource
    @ValueSource(strings = {"-5", "soon", "1e3", "NaN", "5s", "2, 3", "Tue, 32 Mar 2031 10:02:00 GMT"})
    void aMalformedValueIsIgnored(String header) {
        assertThat(RetryAfter.parse(header, NOW)).isNull();
    }

    @Test
    void aHugeNumberStaysHuge() {
        assertThat(RetryAfter.parse("9".repeat(400), NOW)).isGreaterThan(ofDays(365));
    }

    @Test
    void noMutationOfAValidValueThrowsOrGivesANegativeWait() {
        Random random = new Random(7231);
        String letters = "0123456789999 ,:+-.GMTZ\t\0\u0663\uD800";
        for (int run = 0; run < 10_000; run++) {
            StringBuilder header = new StringBuilder(SAMPLES.get(random.nextInt(SAMPLES.size())));
            for (int edits = random.nextInt(4); edits >= 0; edits--) {
                int at = random.nextInt(header.length() + 1);
                String letter = String.valueOf(letters.charAt(random.nextInt(letters.length())));
                header.replace(
                        at, at + random.nextInt(3), letter.repeat(random.nextInt(5) == 0 ? random.nextInt(20) : 1));
            }
            Duration wait = RetryAfter.parse(header.toString(), NOW);
            assertThat(wait == null || !wait.isNegative()).as("%s", header).isTrue();
        }
    }
}
