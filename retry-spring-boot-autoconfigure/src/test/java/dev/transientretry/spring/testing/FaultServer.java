package dev.transientretry.spring.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import org.springframework.http.HttpHeaders;

/** A loopback HTTP server on raw sockets, which answers from a script and keeps what it received. */
public final class FaultServer implements AutoCloseable {

    /** A request that arrived whole. Only the start of a long body is kept. */
    public record Received(String method, HttpHeaders headers, String body, long length, int connection) {
        public String key() {
            return headers.getFirst("Idempotency-Key");
        }
    }

    /** What to do once a request has arrived. */
    public interface Reply {
        void to(Received request, Socket socket) throws Exception;
    }

    public static final Reply OK = status(200);
    public static final Reply EMPTY = (request, socket) -> socket.close();
    public static final Reply SILENCE =
            (request, socket) -> socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    public static final Reply RESET = (request, socket) -> {
        socket.setSoLinger(true, 0);
        socket.close();
    };
    public static final Reply TRUNCATED = truncated(200);

    private static final int MOST_KEPT = 1 << 21;

    private final ServerSocket listener;
    private final List<Reply> script;
    private final List<Received> received = new CopyOnWriteArrayList<>();
    private final List<Socket> connections = new CopyOnWriteArrayList<>();
    private final AtomicInteger next = new AtomicInteger();

    /** Gives the replies in order, and then the last one for ever. */
    public FaultServer(Reply... script) throws IOException {
        this(ServerSocketFactory.getDefault(), script);
    }

    public FaultServer(ServerSocketFactory sockets, Reply... script) throws IOException {
        this.listener = sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        this.script = List.of(script);
        inBackground(() -> {
            while (true) {
                Socket socket = listener.accept();
                connections.add(socket);
                inBackground(() -> serve(socket));
            }
        });
    }

    public static Reply status(int status, String... headers) {
        return body(status, "answer " + status, headers);
    }

    public static Reply body(int status, String body, String... headers) {
        return (request, socket) -> write(
                socket,
                "HTTP/1.1 " + status + " Status\r\nContent-Length: " + body.length() + "\r\n"
                        + (status == 401 ? "WWW-Authenticate: Bearer realm=\"test\"\r\n" : "")
                        + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining())
                        + "\r\n" + body);
    }

    public static Reply truncated(int status) {
        return (request, socket) -> {
            write(socket, "HTTP/1.1 " + status + " Status\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nbegin\r\n9\r\nan");
            socket.close();
        };
    }

    public String url() {
        return "http://127.0.0.1:" + listener.getLocalPort() + "/";
    }

    public List<Received> received() {
        return received;
    }

    public List<String> methods() {
        return received.stream().map(Received::method).toList();
    }

    public int connections() {
        return connections.size();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : connections) {
            socket.close();
        }
    }

    private Object serve(Socket socket) throws Exception {
        try (socket) {
            InputStream in = new BufferedInputStream(socket.getInputStream());
            in.mark(1);
            if (in.read() == 0x16) {
                // A TLS hello on a plain socket. It is read whole, so that closing cuts the handshake without a reset.
                DataInputStream hello = new DataInputStream(in);
                hello.skipNBytes(2);
                return hello.readNBytes(hello.readUnsignedShort());
            }
            in.reset();
            while (true) {
                Received request = read(in, connections.indexOf(socket));
                received.add(request);
                script.get(Math.min(next.getAndIncrement(), script.size() - 1)).to(request, socket);
            }
        }
    }

    private static Received read(InputStream in, int connection) throws IOException {
        String method = line(in).split(" ", -1)[0];
        HttpHeaders headers = new HttpHeaders();
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            String[] header = line.split(": *", 2);
            headers.add(header[0], header[1]);
        }
        StringBuilder body = new StringBuilder();
        long length = take(in, Math.max(0, headers.getContentLength()), body);
        for (long chunk = 1; chunk > 0 && headers.containsHeader("Transfer-Encoding"); line(in)) {
            chunk = take(in, Long.parseLong(line(in), 16), body);
            length += chunk;
        }
        return new Received(method, headers, body.toString(), length, connection);
    }

    private static long take(InputStream in, long length, StringBuilder body) throws IOException {
        byte[] kept = in.readNBytes((int) Math.min(length, MOST_KEPT - body.length()));
        body.append(new String(kept, ISO_8859_1));
        in.skipNBytes(length - kept.length);
        return length;
    }

    private static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new EOFException();
            }
            line.append((char) c);
        }
        return line.toString().strip();
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    /** The work ends with an exception when its socket is closed, which is how it is stopped. */
    private static void inBackground(Callable<?> work) {
        Thread thread = new Thread(new FutureTask<>(work), "fault-server");
        thread.setDaemon(true);
        thread.start();
    }
}
