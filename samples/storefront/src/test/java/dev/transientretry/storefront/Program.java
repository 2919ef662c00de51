package dev.transientretry.storefront;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A child process whose output goes to a file. */
record Program(Process process, Path log) implements AutoCloseable {

    /** Generous, since it is reached only when a test fails. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    static final String CLASS_PATH = System.getProperty("java.class.path");

    /** Finds a program on the PATH, or skips the test. */
    static Path installed(String name) {
        Optional<Path> found = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(found.isPresent(), name + " is not installed");
        return found.orElseThrow();
    }

    static Program start(Path folder, Object... command) throws IOException {
        Path log = Files.createTempFile(folder, "output", ".log");
        Process process = new ProcessBuilder(
                        Stream.of(command).map(Object::toString).toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        return new Program(process, log);
    }

    static Program java(Path folder, String classPath, Object... arguments) throws IOException {
        Stream<Object> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djdk.net.hosts.file=" + Path.of("../../.ci/hosts").toAbsolutePath(),
                "-cp",
                classPath);
        return start(folder, Stream.concat(java, Stream.of(arguments)).toArray());
    }

    /** The sample, with timeouts so long that a busy machine does not change its tour. */
    static Program shop(Path folder, String classPath, String... jvmOptions) throws IOException {
        Stream<String> application = Stream.of(
                StorefrontApplication.class.getName(),
                "--spring.http.clients.read-timeout=1m",
                "--spring.http.clients.connect-timeout=1m",
                "--transient-retry.policies.inventory.timeout=1m");
        return java(
                folder,
                classPath,
                Stream.concat(Stream.of(jvmOptions), application).toArray());
    }

    String output() throws IOException {
        return Files.readString(log, StandardCharsets.ISO_8859_1).replace("\r\n", "\n");
    }

    /** Waits for the pattern in the output, and returns its first group. */
    String awaitOutput(String regex) throws IOException {
        Pattern pattern = Pattern.compile(regex);
        await().atMost(PATIENCE)
                .until(() -> !process.isAlive() || pattern.matcher(output()).find());
        assertThat(output()).containsPattern(pattern);
        return pattern.matcher(output()).results().findFirst().orElseThrow().group(1);
    }

    void assertSucceeds() throws IOException {
        await().atMost(PATIENCE).until(() -> !process.isAlive());
        assertThat(process.exitValue()).as(output()).isZero();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()
                .destroyForcibly();
    }
}
