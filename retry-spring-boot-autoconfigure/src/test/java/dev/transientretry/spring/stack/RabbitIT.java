package dev.transientretry.spring.stack;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.transientretry.Outcome;
import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.Programs;
import dev.transientretry.spring.testing.WatcherContract;
import feign.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.rabbitmq.autoconfigure.RabbitAutoConfiguration;

class RabbitIT extends StackContract {

    static class Publisher extends Client {

        @Autowired
        RabbitTemplate rabbit;

        @Override
        void write(String queue) {
            if (rabbit.isChannelTransacted()) {
                rabbit.convertAndSend(queue, "order");
                return;
            }
            rabbit.invoke(channel -> {
                rabbit.convertAndSend(queue.equals("wrong") ? "no-such-exchange" : "", queue, "order");
                rabbit.waitForConfirmsOrDie(10_000);
                return true;
            });
        }
    }

    /** Debian's script on the path would run the server as another user. */
    private static final Path PROGRAM = Path.of("/usr/lib/rabbitmq/bin/rabbitmq-server");

    private Server server;
    private CuttingProxy proxy;
    private RabbitAdmin admin;

    @BeforeAll
    void startBroker() throws IOException {
        assumeTrue(Files.isExecutable(PROGRAM), "RabbitMQ is not installed");
        server = untilTheEnd(new Server());
        int names = Programs.freePort();
        server.start(Programs.find("epmd"), "-address", "127.0.0.1", "-port", names);
        server.start(
                        Map.of(
                                "HOME",
                                server.home,
                                "RABBITMQ_NODENAME",
                                "test@localhost",
                                "RABBITMQ_NODE_IP_ADDRESS",
                                "127.0.0.1",
                                "RABBITMQ_NODE_PORT",
                                server.port,
                                "RABBITMQ_DIST_PORT",
                                Programs.freePort(),
                                "RABBITMQ_MNESIA_BASE",
                                server.home,
                                "RABBITMQ_LOG_BASE",
                                server.home,
                                "RABBITMQ_ENABLED_PLUGINS_FILE",
                                server.home.resolve("plugins"),
                                "ERL_EPMD_PORT",
                                names,
                                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                                "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"),
                        PROGRAM)
                .listening();
        CachingConnectionFactory direct = new CachingConnectionFactory("127.0.0.1", server.port);
        untilTheEnd(direct::destroy);
        admin = new RabbitAdmin(direct);
        proxy = untilTheEnd(new CuttingProxy(server.port));
    }

    @Override
    SpringApplicationBuilder application() {
        admin.declareQueue(new org.springframework.amqp.core.Queue(target));
        return with(Publisher.class, RabbitAutoConfiguration.class)
                .properties(
                        "spring.rabbitmq.host=127.0.0.1",
                        "spring.rabbitmq.port=" + proxy.port(),
                        "spring.rabbitmq.publisher-confirm-type=simple");
    }

    @Override
    void refuse(boolean forNow) throws IOException {
        proxy.refuseConnections(forNow);
    }

    @Override
    void loseReply() {
        proxy.loseNextReply();
    }

    @Override
    int effects() {
        return (int) admin.getQueueInfo(target).getMessageCount();
    }

    private void restart(String... arguments) {
        context.close();
        context = application().run(arguments);
        client = context.getBean(Client.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--spring.rabbitmq.password=wrong",
                "--spring.rabbitmq.virtual-host=nowhere",
                "--the.queue=missing"
            })
    void aBadPasswordHostOrQueueGetsOneAttempt(String setting) {
        restart(setting);

        assertThatThrownBy(
                () -> client.any(() -> context.getBean(RabbitTemplate.class).receive("missing")));
        assertEnded(Outcome.PERMANENT, 1);
    }

    @Test
    void aMessageThatWasTakenIsNotLostToARetry() throws Exception {
        client.write(target);
        client.write(target);

        client.any(() -> {
            context.getBean(RabbitTemplate.class).receive(target);
            failOnce();
        });

        assertEnded(Outcome.UNSAFE, 1);
        assertEffects(1);
    }

    @Test
    void transactionsAreSeen() throws Exception {
        restart("--spring.rabbitmq.publisher-confirm-type=none");
        RabbitTemplate rabbit = context.getBean(RabbitTemplate.class);
        rabbit.setChannelTransacted(true);

        assertTransactionsAreSeen(WatcherContract.watched(new RabbitTransactionManager(rabbit.getConnectionFactory())));
    }
}
