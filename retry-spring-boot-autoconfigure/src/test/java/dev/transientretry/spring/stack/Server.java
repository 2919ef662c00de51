package dev.transientretry.spring.stack;

import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import dev.transientretry.spring.testing.Programs;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** A program that serves one free loopback port, from a folder of its own. */
final class Server implements AutoCloseable {

    final int port = Programs.freePort();
    final Path home = Programs.newFolder("server");
    private final List<Process> processes = new ArrayList<>();

    Server start(Object... command) {
        return start(Map.of(), command);
    }

    Server start(Map<String, Object> environment, Object... command) {
        ProcessBuilder builder =
                new ProcessBuilder(Stream.of(command).map(String::valueOf).toList());
        environment.forEach((name, value) -> builder.environment().put(name, value.toString()));
        processes.add(Programs.start(home, builder));
        return this;
    }

    Server listening() {
        await().atMost(ofSeconds(90)).ignoreExceptions().until(() -> {
            new Socket(InetAddress.getLoopbackAddress(), port).close();
            return true;
        });
        return this;
    }

    @Override
    public void close() {
        for (Process process : processes) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
        FileSystemUtils.deleteRecursively(home.toFile());
    }
}
