package dev.transientretry.spring.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;

/** The policies that need not be declared. */
final class Presets {

    static final List<String> NAMES = List.of("interactive", "background", "agent");

    private static final String SHARED =
            "max-attempts=unlimited backoff.type=exponential backoff.immediate-first-retry=true ";

    private Presets() {}

    static ConfigurationPropertySource keysOf(String name) {
        String own = switch (name) {
            case "interactive" -> "backoff.max-delay=5s timeout=25s";
            case "background" -> "backoff.max-delay=30s timeout=2m";
            default -> "backoff.max-delay=5m timeout=none hard-timeout=none max-retry-after=1h";
        };
        Map<String, Object> keys = new HashMap<>();
        for (String key : (SHARED + own).split(" ", -1)) {
            String[] parts = key.split("=", -1);
            keys.put(parts[0], Bound.writtenAt(parts[0] + " of " + name, parts[1]));
        }
        return Bound.source(keys);
    }
}
