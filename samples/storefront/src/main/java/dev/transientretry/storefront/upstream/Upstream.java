package dev.transientretry.storefront.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/** A real HTTP server on a free loopback port. It serves stock, charges, shipping quotes, alarms and readings. */
@Component
public final class Upstream implements AutoCloseable {

    private static final Duration SLOW_REPLY = Duration.ofSeconds(3);

    private record Reply(int status, Map<String, ?> body) {
        Reply(int status) {
            this(status, Map.of());
        }
    }

    private interface Work {
        Reply carryOut();
    }

    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<String, Queue<Mishap>> scripts = new ConcurrentHashMap<>();
    private final Map<String, Ledger> ledgers = new ConcurrentHashMap<>();
    private final HttpServer server;
    private volatile Weather weather = Weather.CALM;
    private volatile String token = UUID.randomUUID().toString();

    Upstream() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        route("/stock", (exchange, _) -> {
            String sku = StringUtils.getFilename(exchange.getRequestURI().getPath());
            return new Reply(200, Map.of("sku", sku, "availability", "in stock"));
        });
        route("/token", (_, _) -> {
            ledger("/token").apply(null, token);
            return new Reply(200, Map.of("value", token));
        });
        route(
                "/quotes",
                (exchange, _) ->
                        ("Bearer " + token).equals(exchange.getRequestHeaders().getFirst("Authorization"))
                                ? new Reply(200, Map.of("cents", 495))
                                : new Reply(401));
        List.of("/charges", "/alarms", "/readings").forEach(path -> route(path, this::accept));
        server.start();
    }

    public String url() {
        return "http://localhost:" + server.getAddress().getPort();
    }

    public Weather weather() {
        return weather;
    }

    public void weather(Weather weather) {
        this.weather = weather;
    }

    /** Decides what happens to the next requests under a path, whatever the weather. */
    public void script(String path, Mishap... mishaps) {
        scripts.put(path, new ConcurrentLinkedQueue<>(List.of(mishaps)));
    }

    /** From now on, the token that was handed out gets 401. */
    public void expireToken() {
        token = UUID.randomUUID().toString();
    }

    public Ledger ledger(String path) {
        return ledgers.computeIfAbsent(path, _ -> new Ledger());
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private Reply accept(HttpExchange exchange, String body) {
        if (body.contains("\"text\":\"\"")) {
            return new Reply(400);
        }
        ledger(exchange.getHttpContext().getPath())
                .apply(exchange.getRequestHeaders().getFirst("Idempotency-Key"), body);
        return new Reply(201);
    }

    private void route(String path, BiFunction<HttpExchange, String, Reply> service) {
        server.createContext(path, exchange -> {
            try (exchange) {
                String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                serve(exchange, nextMishap(path), () -> service.apply(exchange, body));
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private Mishap nextMishap(String path) {
        Queue<Mishap> script = scripts.get(path);
        Mishap scripted = script == null ? null : script.poll();
        return scripted != null ? scripted : weather.draw(ThreadLocalRandom.current());
    }

    private static void serve(HttpExchange exchange, Mishap mishap, Work work)
            throws IOException, InterruptedException {
        switch (mishap) {
            case NONE -> send(exchange, work.carryOut());
            case UNAVAILABLE -> send(exchange, new Reply(503));
            case THROTTLED -> {
                exchange.getResponseHeaders().set("Retry-After", "1");
                send(exchange, new Reply(429));
            }
            case ERROR -> {
                work.carryOut();
                send(exchange, new Reply(500));
            }
            case LOST_REPLY -> work.carryOut();
            case SLOW -> {
                Reply reply = work.carryOut();
                Thread.sleep(SLOW_REPLY.toMillis());
                send(exchange, reply);
            }
        }
    }

    private static void send(HttpExchange exchange, Reply reply) throws IOException {
        byte[] json = JsonMapper.shared().writeValueAsBytes(reply.body());
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(reply.status(), json.length);
        exchange.getResponseBody().write(json);
    }
}
