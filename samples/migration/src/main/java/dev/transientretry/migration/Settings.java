package dev.transientretry.migration;

import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The project's application.yml and application.properties files, with those of its profiles. */
final class Settings {

    private static final Pattern NAME =
            Pattern.compile("(.*/)?src/[^/]+/resources/(config/)?application(-[^/]+)?\\.(ya?ml|properties)");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^:}]+):?([^}]*)}");

    private final Map<Path, SettingsFile> files = new TreeMap<>();

    static boolean isOne(Path file) {
        return NAME.matcher(file.toString().replace('\\', '/')).matches();
    }

    void add(Path file, String text) {
        files.put(file, new SettingsFile(file, text));
    }

    @Nullable
    SettingsFile at(Path file) {
        return files.get(file);
    }

    Stream<Map<String, String>> documents() {
        return files.values().stream().flatMap(SettingsFile::documents);
    }

    /** The modules that have a file which an application reads under every profile. */
    Stream<Path> modulesWithABase() {
        return files.entrySet().stream()
                .filter(each -> each.getValue().isBase()
                        && each.getKey().toString().replace('\\', '/').contains("src/main/"))
                .map(each -> Inventory.moduleOf(each.getKey()));
    }

    /** A value that the placeholder has somewhere, or else its default; any other text as it is. */
    String sampleOf(String text) {
        Matcher placeholder = PLACEHOLDER.matcher(text);
        return !placeholder.matches()
                ? text
                : documents()
                        .map(document -> document.get(placeholder.group(1)))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(placeholder.group(2));
    }
}
