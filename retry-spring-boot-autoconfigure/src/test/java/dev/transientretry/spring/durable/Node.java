package dev.transientretry.spring.durable;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.CircuitOpenException;
import dev.transientretry.spring.TransientRetry;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * An application in a JVM of its own, for a test to kill. It makes the calls that a line of its input asks for, and
 * notes in files, which outlast it, each call that returned and each replay that succeeded.
 */
final class Node implements AutoCloseable {

    private final Process process;
    private final Path folder;
    private final String name;

    Node(Path folder, String name, String... properties) throws IOException {
        this.folder = folder;
        this.name = name;
        List<String> options = Stream.of(
                        Apps.POLICIES, properties, new String[] {"node.name=" + name, "user.timezone=Asia/Kathmandu"})
                .flatMap(Stream::of)
                .map(each -> "-D" + each)
                .toList();
        this.process = java(Node.class, options)
                .directory(folder.toFile())
                .redirectOutput(folder.resolve(name + ".log").toFile())
                .start();
    }

    /** A small JVM with the class path and the hosts file of this one. */
    static ProcessBuilder java(Class<?> main, List<String> options) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx200m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"));
        Stream.ofNullable(System.getProperty("jdk.net.hosts.file"))
                .forEach(hosts -> command.add("-Djdk.net.hosts.file=" + hosts));
        command.addAll(options);
        command.add(main.getName());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return builder;
    }

    /** The numbers that all nodes have written to their files of this kind. */
    static List<Integer> noted(Path folder, String kind) throws IOException {
        List<Integer> numbers = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*." + kind)) {
            for (Path file : files) {
                String text = Files.readString(file);
                text.substring(0, text.lastIndexOf('\n') + 1)
                        .lines()
                        .map(Integer::valueOf)
                        .forEach(numbers::add);
            }
        }
        return numbers;
    }

    /** Has the node make calls with these numbers. */
    void call(int from, int to) throws IOException {
        process.getOutputStream().write((from + " " + to + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** How many lines this node has written to its file of this kind. */
    long count(String kind) throws IOException {
        Path file = folder.resolve(name + "." + kind);
        assertThat(process.isAlive())
                .withFailMessage(() -> org.assertj.core.util.Files.contentOf(
                        folder.resolve(name + ".log").toFile(), UTF_8))
                .isTrue();
        return Files.exists(file) ? Files.readAllLines(file).size() : 0;
    }

    /** Sends SIGTERM and waits. */
    void stop() {
        process.toHandle().destroy();
        process.onExit().join();
    }

    /** Sends SIGKILL and waits. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    public static void main(String[] args) throws IOException {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(Courier.class)
                .sources(Configurations.getClasses(AutoConfigurations.of(
                        Stream.of(Apps.retry(), Apps.JDBC).flatMap(Stream::of).toArray(Class<?>[]::new))))
                .web(WebApplicationType.NONE)
                .run();
        Courier courier = context.getBean(Courier.class);
        Notes acknowledged = new Notes("acknowledged");
        ExecutorService callers = Executors.newFixedThreadPool(4);
        // The input ends with the test's JVM, so no node is left behind.
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> {
            int space = line.indexOf(' ');
            IntStream.range(Integer.parseInt(line.substring(0, space)), Integer.parseInt(line.substring(space + 1)))
                    .forEach(number -> callers.execute(() -> {
                        while (!tryCall(courier, number)) {
                            LockSupport.parkNanos(ofMillis(100).toNanos());
                        }
                        acknowledged.add(number);
                    }));
        });
        System.exit(0);
    }

    private static boolean tryCall(Courier courier, int number) {
        try {
            courier.deliver(number);
            return true;
        } catch (UncheckedIOException | CircuitOpenException notStored) {
            return false;
        }
    }

    /** It fails in memory, and succeeds in a replay once the file {@code open} exists. */
    static class Courier {

        private final Notes begun = new Notes("begun");
        private final Notes delivered = new Notes("delivered");

        @TransientRetry("mail")
        public void deliver(int number) {
            if (!Thread.currentThread().getName().startsWith("transient-retry-replay")) {
                begun.add(number);
                throw Remote.outage();
            }
            if (!Files.exists(Path.of("open"))) {
                throw Remote.outage();
            }
            delivered.add(number);
        }
    }

    /** Each line is one write to the operating system, which keeps it through a kill. */
    private static final class Notes {

        private final OutputStream file;

        Notes(String kind) {
            try {
                file = new FileOutputStream(System.getProperty("node.name") + "." + kind, true);
            } catch (IOException failure) {
                throw new IllegalStateException(failure);
            }
        }

        void add(int number) {
            try {
                file.write((number + "\n").getBytes(UTF_8));
            } catch (IOException failure) {
                throw new IllegalStateException(failure);
            }
        }
    }
}
