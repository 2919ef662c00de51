package dev.transientretry.spring.client.database;

import java.sql.SQLException;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class H2FaultsIT extends LiveDatabaseContract {

    private Server server;
    private int port;

    @BeforeAll
    void createServer() {
        listen();
        startApplication("jdbc:h2:tcp://127.0.0.1:" + port + "/mem:faults;DB_CLOSE_DELAY=-1");
    }

    @AfterAll
    @Override
    void stopServer() {
        server.stop();
    }

    @Override
    String shortLockTimeout() {
        return "set lock_timeout 500";
    }

    @Override
    void startServer() {
        listen();
        // HikariCP does not know H2's states, and tests a connection only once it has been idle in real time.
        evictConnections();
    }

    private void listen() {
        try {
            server = Server.createTcpServer("-tcpPort", String.valueOf(port), "-ifNotExists")
                    .start();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        port = server.getPort();
    }
}
