package dev.transientretry.spring.testing;

import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** MySQL or MariaDB. The user root needs no password, and there is a database {@code test}. */
public final class MySqlServer implements DatabaseServer {

    public enum Flavour {
        MARIADB,
        MYSQL;

        public static Flavour of(String name) {
            return valueOf(name.toUpperCase(Locale.ROOT));
        }
    }

    private static final Map<Flavour, MySqlServer> SHARED = new EnumMap<>(Flavour.class);

    private final Flavour flavour;
    private final String server;
    private final Path home;
    private final int port = Programs.freePort();
    private final AtomicInteger databases = new AtomicInteger();
    private Process process;

    public MySqlServer(Flavour flavour) {
        this.flavour = flavour;
        server = Programs.find(flavour == Flavour.MARIADB ? "mariadbd" : "mysqld");
        home = Programs.newFolder("mysql");
        (flavour == Flavour.MARIADB
                        ? run(Programs.find("mariadb-install-db"), "--skip-name-resolve")
                        : run(server, "--initialize-insecure"))
                .onExit()
                .join();
        start();
        admin().execute("create database if not exists test");
    }

    /** One server for all tests in this JVM, which must not stop it. */
    public static synchronized MySqlServer shared(Flavour flavour) {
        return SHARED.computeIfAbsent(flavour, kind -> {
            MySqlServer made = new MySqlServer(kind);
            Runtime.getRuntime().addShutdownHook(new Thread(made::close));
            return made;
        });
    }

    public int port() {
        return port;
    }

    @Override
    public String[] newDataSourceProperties() {
        String name = "test" + databases.incrementAndGet();
        admin().execute("create database " + name);
        return new String[] {
            "spring.datasource.url=" + url(name), "spring.datasource.username=root", "spring.datasource.password="
        };
    }

    /** Statements run as the administrator. */
    public JdbcTemplate admin() {
        return new JdbcTemplate(new DriverManagerDataSource(url(""), "root", ""));
    }

    @Override
    public void start() {
        List<String> options = new ArrayList<>(List.of(
                "--socket=" + home.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--skip-name-resolve",
                "--default-time-zone=-09:30"));
        options.add("--init-file=" + rootOverTcp());
        options.addAll(
                flavour == Flavour.MARIADB
                        ? List.of()
                        : List.of("--mysqlx=OFF", "--skip-log-bin", "--performance-schema=OFF"));
        process = run(server, options.toArray(String[]::new));
        await().atMost(ofSeconds(60)).ignoreExceptions().until(() -> admin().queryForObject("select 1", Boolean.class));
    }

    @Override
    public void stopImmediately() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        stopImmediately();
        FileSystemUtils.deleteRecursively(home.toFile());
    }

    private String url(String database) {
        return "jdbc:" + flavour.name().toLowerCase(Locale.ROOT) + "://127.0.0.1:" + port + "/" + database;
    }

    private Path rootOverTcp() {
        try {
            return Files.writeString(
                    home.resolve("init.sql"),
                    "create user if not exists root@'%';\ngrant all on *.* to root@'%' with grant option;\n");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Process run(String program, String... options) {
        List<String> command = new ArrayList<>(List.of(
                program,
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + home.resolve("data"),
                flavour == Flavour.MARIADB ? "--innodb-log-file-size=8M" : "--innodb-redo-log-capacity=16M"));
        command.addAll(List.of(options));
        return Programs.start(home, new ProcessBuilder(command));
    }
}
