package dev.transientretry.spring.stack;

import static java.time.Duration.ofMillis;

import feign.Client;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaKraftBroker;
import org.springframework.transaction.PlatformTransactionManager;

class KafkaIT extends StackContract {

    static class Producer extends Client {

        @Autowired
        KafkaTemplate<String, String> kafka;

        static volatile boolean impatient;

        @Override
        void write(String topic) throws Exception {
            kafka.send(topic.equals("wrong") ? "bad topic!" : topic, "order").get(impatient ? 0 : 30, TimeUnit.SECONDS);
        }
    }

    private EmbeddedKafkaKraftBroker broker;
    private Admin admin;
    private String prepared;

    @BeforeAll
    void startBroker() {
        broker = new EmbeddedKafkaKraftBroker(1, 1);
        broker.brokerProperties(Map.of(
                "auto.create.topics.enable",
                "false",
                "transaction.state.log.replication.factor",
                "1",
                "transaction.state.log.min.isr",
                "1",
                "transaction.state.log.num.partitions",
                "1"));
        broker.afterPropertiesSet();
        untilTheEnd(broker::destroy);
        admin = untilTheEnd(Admin.create(Map.of("bootstrap.servers", broker.getBrokersAsString())));
    }

    @Override
    SpringApplicationBuilder application() throws Exception {
        Producer.impatient = false;
        create();
        return with(Producer.class, KafkaAutoConfiguration.class)
                .properties(
                        "spring.kafka.bootstrap-servers=" + broker.getBrokersAsString(),
                        "spring.kafka.producer.properties.max.block.ms=700",
                        "spring.kafka.producer.properties.linger.ms=50",
                        "spring.kafka.producer.properties.enable.metrics.push=false",
                        "logging.level.org.apache.kafka=warn");
    }

    private void create() throws Exception {
        if (!target.equals(prepared)) {
            admin.createTopics(List.of(new NewTopic(target, 1, (short) 1)))
                    .all()
                    .get();
        }
        prepared = target;
    }

    /** The topic is not there yet, so the producer waits in vain for its metadata. */
    @Override
    void refuse(boolean forNow) throws Exception {
        if (forNow) {
            target += "-late";
        } else {
            create();
        }
    }

    @Override
    void loseReply() {
        Producer.impatient = true;
    }

    @Override
    int effects() {
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.getBrokersAsString(), "isolation.level", "read_committed"),
                new StringDeserializer(),
                new StringDeserializer())) {
            List<TopicPartition> all = List.of(new TopicPartition(target, 0));
            consumer.assign(all);
            consumer.seekToBeginning(all);
            int count = 0;
            for (long end = consumer.endOffsets(all).get(all.get(0)); consumer.position(all.get(0)) < end; ) {
                count += consumer.poll(ofMillis(50)).count();
            }
            return count;
        }
    }

    @Test
    void transactionsAreSeen() throws Exception {
        context.close();
        context = application()
                .properties("spring.kafka.producer.transaction-id-prefix=tx-")
                .run("--spring.kafka.producer.properties.max.block.ms=30000");
        client = context.getBean(Client.class);

        assertTransactionsAreSeen(context.getBean(PlatformTransactionManager.class));
    }
}
