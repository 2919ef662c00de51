package example.telex;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;

/** The client of a made-up service, which takes one line over TCP and answers with a code. */
public class Telex {

    /** The service answered with something other than {@code OK}. */
    public static final class Rejected extends RuntimeException {

        private final String code;

        Rejected(String code) {
            this.code = code;
        }

        public String code() {
            return code;
        }
    }

    /** Runs around each message, as an interceptor would. */
    public interface Hook {
        void around(Runnable send);
    }

    private final int port;
    private Hook hook = Runnable::run;

    public Telex(int port) {
        this.port = port;
    }

    public void setHook(Hook hook) {
        this.hook = hook;
    }

    public void send(String message) {
        hook.around(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                socket.getOutputStream().write((message + "\n").getBytes(UTF_8));
                String code = new String(socket.getInputStream().readAllBytes(), UTF_8);
                if (code.isEmpty()) {
                    throw new EOFException();
                } else if (!code.equals("OK")) {
                    throw new Rejected(code);
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }
}
