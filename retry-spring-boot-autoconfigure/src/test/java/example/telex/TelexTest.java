package example.telex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transientretry.spring.testing.WatcherContract;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.h2.tools.Server;
import org.mockito.Mockito;

/** Support for a client from outside the library's packages, on the SPI alone. */
class TelexTest extends WatcherContract {

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Queue<Server> script = new ConcurrentLinkedQueue<>();
    private final AtomicInteger delivered = new AtomicInteger();
    private final Telex telex = watched(new Telex(server.getLocalPort()));

    TelexTest() throws IOException {
        closeAfterwards(server);
        inBackground(() -> {
            while (true) {
                try (Socket socket = server.accept()) {
                    new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
                    Server behaviour = script.remove();
                    delivered.addAndGet(behaviour == Server.REFUSES ? 0 : 1);
                    switch (behaviour) {
                        case REFUSES -> socket.getOutputStream().write("BUSY".getBytes(UTF_8));
                        case ANSWERS -> socket.getOutputStream().write("OK".getBytes(UTF_8));
                        case HANGS_UP -> {}
                        case STAYS_SILENT -> server.accept().close();
                    }
                }
            }
        });
    }

    @Override
    protected void write(Server behaviour, Runnable afterAnswer) {
        script.add(behaviour);
        telex.send("ship it");
        afterAnswer.run();
    }

    @Override
    protected int effects() {
        return delivered.get();
    }

    @Override
    protected Stream<Object> mocksAndSpies() {
        return Stream.of(Mockito.mock(Telex.class));
    }
}
