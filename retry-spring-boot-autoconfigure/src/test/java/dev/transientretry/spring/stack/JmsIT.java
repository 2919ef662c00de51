package dev.transientretry.spring.stack;

import dev.transientretry.Outcome;
import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.Programs;
import dev.transientretry.spring.testing.WatcherContract;
import feign.Client;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.RoutingContext;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.artemis.autoconfigure.ArtemisAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jms.autoconfigure.JmsAutoConfiguration;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.core.JmsTemplate;

class JmsIT extends StackContract {

    static class Sender extends Client {

        @Autowired
        JmsTemplate jms;

        @Override
        void write(String queue) {
            if (queue.equals("wrong")) {
                jms.receiveSelected(queue, "((");
            }
            jms.convertAndSend(queue, "order");
        }
    }

    private final AtomicBoolean cut = new AtomicBoolean();
    private EmbeddedActiveMQ broker;
    private CuttingProxy proxy;

    @BeforeAll
    void startBroker(@TempDir Path folder) throws Exception {
        int port = Programs.freePort();
        ConfigurationImpl settings = new ConfigurationImpl()
                .setPersistenceEnabled(false)
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .addAcceptorConfiguration("tcp", "tcp://127.0.0.1:" + port);
        settings.setBrokerInstance(folder.toFile());
        settings.setMaxDiskUsage(-1);
        settings.registerBrokerPlugin(new ActiveMQServerMessagePlugin() {
            @Override
            public void beforeMessageRoute(
                    Message message, RoutingContext routing, boolean direct, boolean rejectDuplicates) {
                if (cut.getAndSet(false)) {
                    proxy.loseNextReply();
                }
            }
        });
        broker = new EmbeddedActiveMQ().setConfiguration(settings).start();
        untilTheEnd(broker::stop);
        proxy = untilTheEnd(new CuttingProxy(port));
    }

    @Override
    SpringApplicationBuilder application() {
        return with(Sender.class, ArtemisAutoConfiguration.class, JmsAutoConfiguration.class)
                .properties(
                        "spring.artemis.mode=native",
                        "spring.artemis.embedded.enabled=false",
                        "spring.artemis.broker-url=tcp://127.0.0.1:" + proxy.port()
                                + "?useTopologyForLoadBalancing=false&callTimeout=3000");
    }

    @Override
    void refuse(boolean forNow) throws IOException {
        proxy.refuseConnections(forNow);
    }

    @Override
    void loseReply() {
        cut.set(true);
    }

    @Override
    int effects() {
        return (int) broker.getActiveMQServer().locateQueue(target).getMessageCount();
    }

    @Test
    void transactionsAreSeen() throws Exception {
        assertTransactionsAreSeen(
                WatcherContract.watched(new JmsTransactionManager(context.getBean(ConnectionFactory.class))));
    }

    @Test
    void theSimplifiedApiIsSeen() throws Exception {
        client.any(() -> {
            try (JMSContext jms = context.getBean(ConnectionFactory.class).createContext()) {
                jms.createProducer().setPriority(5).send(jms.createQueue(target), "order");
            }
            failOnce();
        });

        assertEnded(Outcome.UNSAFE, 1);
        assertEffects(1);
    }
}
