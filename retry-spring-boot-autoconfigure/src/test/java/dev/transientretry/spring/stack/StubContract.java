package dev.transientretry.spring.stack;

import dev.transientretry.spring.testing.FaultServer;
import feign.Client;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** A client of an HTTP service, against a stub that counts the requests that it acts on. */
abstract class StubContract extends StackContract {

    /** Static, since clients are made with no help from Spring. */
    static volatile String url;

    final Queue<FaultServer.Reply> script = new ConcurrentLinkedQueue<>();
    FaultServer server;

    private final AtomicInteger acted = new AtomicInteger();
    private volatile boolean refusing;
    private volatile String lostKey;

    abstract Class<? extends Client> client();

    abstract FaultServer.Reply success();

    abstract FaultServer.Reply throttled();

    abstract FaultServer.Reply invalid();

    static FaultServer.Reply json(int status, String body, String... headers) {
        return FaultServer.body(
                status,
                body,
                Stream.concat(
                                Stream.of("Content-Type: application/json", "X-Elastic-Product: Elasticsearch"),
                                Stream.of(headers))
                        .toArray(String[]::new));
    }

    @Override
    final SpringApplicationBuilder application() throws IOException {
        script.clear();
        acted.set(0);
        server = untilTheEnd(new FaultServer((request, socket) -> {
            if (request.key() != null && request.key().equals(lostKey)) {
                // The JDK sends a POST again by itself, and a server with keys does not act twice.
                socket.close();
                return;
            }
            FaultServer.Reply reply =
                    refusing ? throttled() : request.body().contains("wrong") ? invalid() : script.poll();
            acted.addAndGet(reply == null || reply.equals(FaultServer.EMPTY) ? 1 : 0);
            lostKey = FaultServer.EMPTY.equals(reply) ? request.key() : null;
            (reply == null ? success() : reply).to(request, socket);
        }));
        url = server.url().replaceFirst("/$", "");
        return with(client());
    }

    @Override
    final void refuse(boolean forNow) {
        refusing = forNow;
    }

    @Override
    final void loseReply() {
        script.add(FaultServer.EMPTY);
    }

    @Override
    final int effects() {
        return acted.get();
    }
}
