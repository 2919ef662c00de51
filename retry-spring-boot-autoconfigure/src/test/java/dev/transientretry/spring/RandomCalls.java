package dev.transientretry.spring;

import static dev.transientretry.spring.testing.WatcherContract.watched;

import dev.transientretry.Steps;
import dev.transientretry.spring.testing.FaultServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClientResponseException;

/** Random methods of reads, writes, steps and transactions, on a server and a database that count every write. */
final class RandomCalls implements AutoCloseable {

    /** A method, and the writes that it stands for. */
    record Program(Runnable body, List<String> writes, String text) {}

    private final Random random;
    private final List<String> applied = new CopyOnWriteArrayList<>();
    private final FaultServer server;
    private final EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
            .setType(EmbeddedDatabaseType.H2)
            .generateUniqueName(true)
            .build();
    private final DataSource source = watched(new DelegatingDataSource(database));
    private final JdbcTemplate jdbc = new JdbcTemplate(source);
    private final TransactionTemplate transaction =
            new TransactionTemplate(watched(new JdbcTransactionManager(source)));
    private final HttpClient unwatched =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpClient client =
            watched(HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
    private int ids;

    RandomCalls(long seed) throws IOException {
        random = new Random(seed);
        server = new FaultServer(this::serve);
        jdbc.execute("create table applied (id varchar(20))");
    }

    private void serve(FaultServer.Received request, Socket socket) throws Exception {
        int luck = random.nextInt(14);
        if (luck > 1 && request.method().equals("POST")) {
            applied.add(request.body());
        }
        (switch (luck) {
                    case 0, 1 -> FaultServer.status(429, "Connection: close");
                    case 2 -> FaultServer.status(503, "Connection: close");
                    case 3 -> FaultServer.EMPTY;
                    default -> FaultServer.status(200, "Connection: close");
                })
                .to(request, socket);
    }

    Program next() {
        return sequence(2);
    }

    /** How often a write has been applied, or committed. */
    int timesApplied(String id) {
        return Collections.frequency(applied, id)
                + jdbc.queryForObject("select count(*) from applied where id = ?", Integer.class, id);
    }

    private Program sequence(int depth) {
        List<Program> parts =
                Stream.generate(() -> part(depth)).limit(1 + random.nextInt(3)).toList();
        return new Program(
                () -> parts.forEach(part -> part.body().run()),
                parts.stream().flatMap(part -> part.writes().stream()).toList(),
                parts.stream().map(Program::text).toList().toString());
    }

    private Program part(int depth) {
        String id = "w" + ids++;
        int kind = random.nextInt(depth == 0 ? 7 : 11);
        Program inner = kind < 7 ? null : sequence(depth - 1);
        return switch (kind) {
            case 0 -> new Program(() -> send(client, "GET", ""), List.of(), "read");
            case 1 -> new Program(() -> send(client, "POST", id), List.of(id), "post " + id);
            case 2 -> new Program(() -> jdbc.update("insert into applied values (?)", id), List.of(id), "insert " + id);
            case 3 ->
                new Program(
                        () -> Steps.once(id, () -> send(unwatched, "POST", id)), List.of(id), "unwatched step " + id);
            case 4 -> new Program(() -> Steps.repeatable(() -> send(unwatched, "POST", "token")), List.of(), "token");
            case 5, 6 -> new Program(this::maybeDeadlock, List.of(), "deadlock");
            case 7, 8 -> new Program(() -> Steps.once(id, inner.body()::run), inner.writes(), "step " + inner.text());
            default ->
                new Program(
                        () -> transaction.executeWithoutResult(
                                status -> inner.body().run()),
                        inner.writes(),
                        "transaction " + inner.text());
        };
    }

    private void maybeDeadlock() {
        if (random.nextInt(3) == 0) {
            throw new CannotAcquireLockException("deadlock");
        }
    }

    private void send(HttpClient through, String method, String body) {
        try {
            int status = through.send(
                            HttpRequest.newBuilder(URI.create(server.url()))
                                    .method(method, HttpRequest.BodyPublishers.ofString(body))
                                    .build(),
                            HttpResponse.BodyHandlers.discarding())
                    .statusCode();
            if (status != 200) {
                throw new RestClientResponseException("failed", status, "", null, null, null);
            }
        } catch (IOException lost) {
            throw new UncheckedIOException(lost);
        } catch (InterruptedException stopped) {
            throw new IllegalStateException(stopped);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        database.shutdown();
    }
}
