package dev.transientretry.spring.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and starts the servers that tests use. */
public final class Programs {

    private Programs() {}

    /** The program on the path, by no other's name. The test is skipped when it is not installed. */
    public static String find(String name) {
        Optional<Path> found = Stream.of(
                        (System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                // Debian's mysqld is a link to MariaDB.
                .filter(path -> !name.equals("mysqld") || !Files.exists(path.resolveSibling("mariadbd")))
                .findFirst();
        assumeTrue(found.isPresent(), name + " is not installed");
        return found.get().toString();
    }

    public static int freePort() {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static Path newFolder(String name) {
        try {
            return Files.createTempDirectory(name);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Starts the command in the folder, with its output in a file there. */
    public static Process start(Path folder, ProcessBuilder command) {
        try {
            return command.directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            folder.resolve("server.log").toFile()))
                    .start();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
