package dev.transientretry.spring.dns;

import dev.transientretry.spring.config.TransientRetryProperties;
import java.security.Security;
import org.jspecify.annotations.Nullable;

/** The JVM's cache of name look-ups, and the keys that set it. */
final class DnsCache {

    private static final String TTL = "networkaddress.cache.ttl";
    private static final String NEGATIVE_TTL = "networkaddress.cache.negative.ttl";
    private static final int LONGEST_ADVISED_SECONDS = 60;

    private DnsCache() {}

    /** The JVM reads these properties once, at its first look-up. */
    static void apply(TransientRetryProperties.Dns keys) {
        if (keys.ttl() != null) {
            Security.setProperty(TTL, String.valueOf(keys.ttl().toSeconds()));
        }
        if (keys.negativeTtl() != null) {
            Security.setProperty(NEGATIVE_TTL, String.valueOf(keys.negativeTtl().toSeconds()));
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
}
