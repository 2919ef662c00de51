package dev.transientretry.spring.client.database;

import dev.transientretry.spring.testing.PostgresServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class PostgresFaultsIT extends LiveDatabaseContract {

    private PostgresServer server;

    @BeforeAll
    void createServer() {
        server = PostgresServer.create();
        startApplication(server.jdbcUrl(server.newDatabase()));
    }

    @AfterAll
    void removeServer() {
        if (server != null) {
            server.close();
        }
    }

    @Override
    String shortLockTimeout() {
        return "set local lock_timeout = 20";
    }

    @Override
    void stopServer() {
        server.stop();
    }

    @Override
    void startServer() {
        server.start();
    }
}
