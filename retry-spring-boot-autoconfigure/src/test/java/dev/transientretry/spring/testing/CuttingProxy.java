package dev.transientretry.spring.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** A TCP proxy in front of a loopback port, which can cut the connection that speaks next. */
public final class CuttingProxy implements AutoCloseable {

    private final int target;
    private final int port;
    private volatile ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>());
    private final AtomicBoolean loseRequest = new AtomicBoolean();
    private final AtomicBoolean loseReply = new AtomicBoolean();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<Void> accepting = CompletableFuture.completedFuture(null);
    private volatile boolean silent;
    private volatile boolean goneAfterCut;

    public CuttingProxy(int target) throws IOException {
        this.target = target;
        this.port = listener.getLocalPort();
        accept(listener);
    }

    /** While it refuses, the connections that it has stay open. */
    public void refuseConnections(boolean refuse) throws IOException {
        if (refuse) {
            stopListening();
        } else if (listener.isClosed()) {
            listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
            accept(listener);
        }
    }

    /** A closed socket can still take a connection until the thread that waits on it has woken. */
    private void stopListening() throws IOException {
        listener.close();
        accepting.join();
    }

    private void accept(ServerSocket from) {
        accepting = CompletableFuture.runAsync(
                () -> {
                    try {
                        while (true) {
                            Socket client = from.accept();
                            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                            sockets.add(client);
                            threads.execute(() -> pump(client, server, loseRequest));
                            threads.execute(() -> pump(server, client, loseReply));
                        }
                    } catch (IOException closed) {
                        // Idle threads end by themselves.
                    }
                },
                threads);
    }

    public int port() {
        return port;
    }

    /** The server never gets what a client sends next. */
    public void loseNextRequest() {
        loseRequest.set(true);
    }

    /** The server acts on the next request, and the client never learns of it. */
    public void loseNextReply() {
        loseReply.set(true);
    }

    /** As {@link #loseNextReply}, and every later connection is refused. */
    public void loseNextReplyAndGo() {
        goneAfterCut = true;
        loseNextReply();
    }

    /** The server acts on requests, and the client waits for ever. */
    public void withholdReplies() {
        silent = true;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void pump(Socket from, Socket to, AtomicBoolean cut) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[8192];
            for (int count; (count = from.getInputStream().read(buffer)) > 0 && !cut.getAndSet(false); ) {
                to.getOutputStream().write(buffer, 0, silent && cut.equals(loseReply) ? 0 : count);
            }
            if (goneAfterCut && cut.equals(loseReply)) {
                stopListening();
            }
        } catch (IOException closed) {
            // The other direction ended first.
        }
    }
}
