package dev.transientretry.spring.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * A throw-away PostgreSQL cluster on a free loopback port. Create one in {@code @BeforeAll} and
 * close it in {@code @AfterAll}, or use {@link #shared()} if the test never stops it. Either way
 * the test is skipped when PostgreSQL is not installed.
 */
public final class PostgresServer implements DatabaseServer {
    public static final String USER = "tester";
    public static final String PASSWORD = "secret";

    /** PostgreSQL refuses to run as root, so its own account is used then. */
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private static PostgresServer shared;

    private final Path bin;
    private final Path home;
    private final int port;
    private final AtomicInteger databases = new AtomicInteger();
    private final Thread cleanUp = new Thread(this::destroy);

    private PostgresServer(Path bin) throws IOException {
        this.bin = bin;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        home = Files.createTempDirectory("postgres");
        Runtime.getRuntime().addShutdownHook(cleanUp);
        Files.writeString(home.resolve("password"), PASSWORD);
        if (ROOT) {
            Files.setOwner(
                    home, home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        run("initdb", "-U", USER, "--pwfile=password", "--auth=password", "--no-sync", "--locale=C", "-E", "UTF8");
        Files.writeString(home.resolve("data/postgresql.conf"), """
        listen_addresses = '127.0.0.1'
        unix_socket_directories = ''
        port = %d
        fsync = off
        shared_buffers = 16MB
        deadlock_timeout = 100ms
        """.formatted(port), StandardOpenOption.APPEND);
        start();
    }

    /** Makes a new cluster and starts it. */
    public static PostgresServer create() {
        Optional<Path> bin = findPrograms();
        assumeTrue(bin.isPresent(), "PostgreSQL is not installed");
        try {
            return new PostgresServer(bin.get());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One cluster for the whole test run, removed when the JVM ends. Do not stop or close it. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = create();
        }
        return shared;
    }

    public int port() {
        return port;
    }

    public String user() {
        return USER;
    }

    public String password() {
        return PASSWORD;
    }

    public String jdbcUrl(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database;
    }

    /** Creates an empty database and returns its name. */
    public String newDatabase() {
        String name = "db" + databases.incrementAndGet();
        try (Connection connection = DriverManager.getConnection(jdbcUrl("postgres"), USER, PASSWORD);
                Statement statement = connection.createStatement()) {
            statement.execute("create database " + name);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return name;
    }

    /** The {@code spring.datasource} properties, as {@code key=value}, of a new, empty database. */
    @Override
    public String[] newDataSourceProperties() {
        return new String[] {
            "spring.datasource.url=" + jdbcUrl(newDatabase()),
            "spring.datasource.username=" + USER,
            "spring.datasource.password=" + PASSWORD
        };
    }

    /** Returns once the server accepts connections. */
    @Override
    public void start() {
        run("pg_ctl", "start", "-w", "-l", "server.log");
    }

    /** Shuts down in order, telling each client. */
    public void stop() {
        run("pg_ctl", "stop", "-w", "-m", "fast");
    }

    /** Ends as in a crash, so the next start recovers from the log. */
    @Override
    public void stopImmediately() {
        run("pg_ctl", "stop", "-w", "-m", "immediate");
    }

    public void restart() {
        stop();
        start();
    }

    @Override
    public void close() {
        destroy();
        Runtime.getRuntime().removeShutdownHook(cleanUp);
    }

    private void destroy() {
        try {
            if (Files.exists(home.resolve("data/postmaster.pid"))) {
                stopImmediately();
            }
        } finally {
            FileSystemUtils.deleteRecursively(home.toFile());
        }
    }

    private void run(String program, String... arguments) {
        List<String> command = new ArrayList<>(
                ROOT ? List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--init-groups") : List.of());
        command.addAll(List.of(bin.resolve(program).toString(), "-D", "data"));
        command.addAll(List.of(arguments));
        Path output = home.resolve("command.log");
        try {
            Process process = new ProcessBuilder(command)
                    .directory(home.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(command + " failed:\n" + Files.readString(output));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Debian keeps the server's programs off the PATH, in a directory for each version. */
    private static Optional<Path> findPrograms() {
        Stream<Path> debian = Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Arrays::stream)
                .map(version -> version.toPath().resolve("bin"))
                .sorted(Comparator.reverseOrder());
        Stream<Path> path = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(Path::of);
        return Stream.concat(debian, path)
                .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                .filter(bin -> Files.isExecutable(bin.resolve("pg_ctl")))
                .findFirst();
    }
}
