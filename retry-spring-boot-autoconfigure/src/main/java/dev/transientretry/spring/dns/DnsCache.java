package dev.transientretry.spring.dns;

import dev.transientretry.spring.config.Parsers;
import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.config.Values;
import dev.transientretry.spring.mistakes.BadValue;
import dev.transientretry.spring.mistakes.Mistakes;
import java.security.Security;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** The JVM's cache of name look-ups, and the keys that set it. */
final class DnsCache {

    private static final String TTL = "networkaddress.cache.ttl";
    private static final String NEGATIVE_TTL = "networkaddress.cache.negative.ttl";
    private static final int LONGEST_ADVISED_SECONDS = 60;

    private final @Nullable Long ttl;
    private final @Nullable Long negativeTtl;

    DnsCache(Environment environment, Mistakes mistakes) {
        Values values = Settings.read(environment).global(mistakes);
        this.ttl = values.find("dns.ttl", DnsCache::seconds);
        this.negativeTtl = values.find("dns.negative-ttl", DnsCache::seconds);
    }

    /** The JVM reads these properties once, at its first look-up. */
    void apply() {
        if (ttl != null) {
            Security.setProperty(TTL, ttl.toString());
        }
        if (negativeTtl != null) {
            Security.setProperty(NEGATIVE_TTL, negativeTtl.toString());
        }
    }

    static void warnIfAddressesAreKeptLong() {
        String setting = Security.getProperty(TTL);
        Integer seconds = number(setting != null ? setting : System.getProperty("sun.net.inetaddr.ttl"));
        if (seconds != null && (seconds < 0 || seconds > LONGEST_ADVISED_SECONDS)) {
            System.getLogger("dev.transientretry")
                    .log(
                            System.Logger.Level.WARNING,
                            "The JVM keeps the address of a host "
                                    + (seconds < 0 ? "for ever" : "for " + seconds + " s")
                                    + ", so retries can keep going to a host that has moved. Set"
                                    + " transient-retry.dns.ttl to 60s or less.");
        }
    }

    /** Null for what the JVM cannot read either, and so replaces by its default of 30 s. */
    private static @Nullable Integer number(@Nullable String text) {
        try {
            return text == null ? null : Integer.valueOf(text);
        } catch (NumberFormatException unreadable) {
            return null;
        }
    }

    private static @Nullable Long seconds(String text) {
        Duration time = Parsers.duration(text);
        if (time != null && (time.toNanosPart() != 0 || time.toSeconds() > Integer.MAX_VALUE)) {
            throw new BadValue("the JVM cannot keep a look-up for " + text, "Use whole seconds, such as 0s or 30s.");
        }
        return time == null ? null : time.toSeconds();
    }
}
