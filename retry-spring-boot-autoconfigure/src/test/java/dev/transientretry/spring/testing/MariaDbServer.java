package dev.transientretry.spring.testing;

import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** A throw-away MariaDB server on a free loopback port. The test is skipped when MariaDB is not installed. */
public final class MariaDbServer implements AutoCloseable {

    private final Path home;
    private final int port;
    private final Process process;

    public MariaDbServer() throws IOException {
        String server = program("mariadbd");
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        home = Files.createTempDirectory("mariadb");
        start(program("mariadb-install-db"), "--skip-name-resolve").onExit().join();
        process = start(
                server,
                "--socket=" + home.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--skip-grant-tables",
                "--skip-name-resolve");
        await().atMost(ofSeconds(60)).ignoreExceptions().until(() -> {
            DriverManager.getConnection("jdbc:mariadb://127.0.0.1:" + port + "/test")
                    .close();
            return true;
        });
    }

    /** Any user may connect, and the database is {@code test}. */
    public int port() {
        return port;
    }

    private Process start(String program, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                program,
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + home,
                "--innodb-log-file-size=8M"));
        command.addAll(List.of(options));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("server.log").toFile())
                .start();
    }

    private static String program(String name) {
        Optional<Path> found = Stream.of(
                        (System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(found.isPresent(), "MariaDB is not installed");
        return found.get().toString();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        FileSystemUtils.deleteRecursively(home.toFile());
    }
}
