package dev.transientretry.spring.stack;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Aggregates;
import dev.transientretry.Outcome;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.Programs;
import dev.transientretry.spring.testing.WatcherContract;
import feign.Client;
import java.io.IOException;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.mongodb.autoconfigure.DataMongoAutoConfiguration;
import org.springframework.boot.data.mongodb.autoconfigure.DataMongoReactiveAutoConfiguration;
import org.springframework.boot.mongodb.autoconfigure.MongoAutoConfiguration;
import org.springframework.boot.mongodb.autoconfigure.MongoReactiveAutoConfiguration;
import org.springframework.data.mongodb.MongoDatabaseFactory;
import org.springframework.data.mongodb.MongoTransactionManager;
import org.springframework.data.mongodb.core.MongoTemplate;
import org.springframework.data.mongodb.core.ReactiveMongoTemplate;
import org.springframework.data.mongodb.core.query.Query;
import org.springframework.data.mongodb.core.query.Update;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

class MongoIT extends StackContract {

    static class Orders extends Client {

        @Autowired
        MongoTemplate mongo;

        @Override
        void write(String collection) {
            mongo.insert(collection.equals("wrong") ? new Document("_id", 1) : new Document(), collection);
        }
    }

    private Server server;
    private MongoClient admin;
    private CuttingProxy proxy;

    @BeforeAll
    void startReplicaSet() throws IOException {
        server = untilTheEnd(new Server());
        server.start(
                        Programs.find("mongod"),
                        "--bind_ip",
                        "127.0.0.1",
                        "--port",
                        server.port,
                        "--dbpath",
                        server.home,
                        "--nounixsocket",
                        "--replSet",
                        "test",
                        "--setParameter",
                        "enableTestCommands=1")
                .listening();
        admin = untilTheEnd(MongoClients.create("mongodb://127.0.0.1:" + server.port + "/?directConnection=true"));
        command("{replSetInitiate: {_id: 'test', members: [{_id: 0, host: '127.0.0.1:" + server.port + "'}]}}");
        await().atMost(ofSeconds(60)).until(() -> command("{hello: 1}").getBoolean("isWritablePrimary"));
        collection("wrong").insertOne(new Document("_id", 1));
        proxy = untilTheEnd(new CuttingProxy(server.port));
    }

    private Document command(String json) {
        return admin.getDatabase("admin").runCommand(Document.parse(json));
    }

    private MongoCollection<Document> collection(String name) {
        return admin.getDatabase("shop").getCollection(name);
    }

    private void fail(String commands, String mode, String how) {
        command("{configureFailPoint: 'failCommand', mode: " + mode + ", data: {appName: 'shop', failCommands: ["
                + commands + "], " + how + "}}");
    }

    @Override
    SpringApplicationBuilder application() {
        admin.getDatabase("shop").createCollection(target);
        return with(
                        Orders.class,
                        MongoAutoConfiguration.class,
                        DataMongoAutoConfiguration.class,
                        MongoReactiveAutoConfiguration.class,
                        DataMongoReactiveAutoConfiguration.class)
                .properties(
                        "spring.mongodb.uri=mongodb://127.0.0.1:" + proxy.port()
                                + "/shop?directConnection=true&appName=shop&serverMonitoringMode=poll&heartbeatFrequencyMS=600000&retryWrites=false",
                        "logging.level.org.mongodb=warn");
    }

    /** NotWritablePrimary, as during an election. */
    @Override
    void refuse(boolean forNow) {
        fail("'insert'", forNow ? "'alwaysOn'" : "'off'", "errorCode: 10107");
    }

    @Override
    void loseReply() {
        proxy.loseNextReply();
    }

    @Override
    int effects() {
        return (int) collection(target).countDocuments();
    }

    @ParameterizedTest
    @ValueSource(strings = {"errorCode: 11602", "errorCode: 91", "closeConnection: true"})
    void aReadThatOutlastsTheDriversOwnRetryIsRetried(String how) throws Exception {
        fail("'find'", "{times: 2}", how);
        client.any(() -> context.getBean(MongoTemplate.class).findAll(Document.class, target));
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);

        fail("'find'", "{times: 2}", how);
        client.any(() -> context.getBean(ReactiveMongoTemplate.class)
                .findAll(Document.class, target)
                .blockLast());
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void anUpdateOfManyIsNotRepeatedAfterAStepDown() throws Exception {
        fail("'update'", "{times: 1}", "errorCode: 10107");

        client.any(() -> context.getBean(MongoTemplate.class).updateMulti(new Query(), new Update().inc("n"), target));

        assertEnded(Outcome.UNSAFE, 1);
    }

    @Test
    void aReactiveWriteAndAPipelineThatWritesAreSeen() throws Exception {
        client.any(() -> {
            context.getBean(ReactiveMongoTemplate.class)
                    .insert(new Document(), target)
                    .block();
            failOnce();
        });
        assertEnded(Outcome.UNSAFE, 1);
        assertEffects(1);

        client.any(() -> {
            context.getBean(MongoTemplate.class)
                    .getCollection(target)
                    .aggregate(List.of(Aggregates.merge("copy")))
                    .toCollection();
            failOnce();
        });
        assertEnded(Outcome.UNSAFE, 1);
    }

    private PlatformTransactionManager manager() {
        return WatcherContract.watched(new MongoTransactionManager(context.getBean(MongoDatabaseFactory.class)));
    }

    @Test
    void transactionsAreSeen() throws Exception {
        assertTransactionsAreSeen(manager());
    }

    @Test
    void aTransactionThatMeetsAWriteConflictIsRunAgain() throws Exception {
        try (ClientSession rival = admin.startSession()) {
            rival.startTransaction();
            collection("wrong").updateOne(rival, new Document(), Document.parse("{$inc: {n: 1}}"));

            client.any(() -> new TransactionTemplate(manager()).executeWithoutResult(status -> {
                if (!isFirstAttempt()) {
                    rival.abortTransaction();
                }
                MongoTemplate mongo = context.getBean(MongoTemplate.class);
                mongo.insert(new Document(), target);
                mongo.updateMulti(new Query(), new Update().inc("n"), "wrong");
            }));
        }

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertEffects(1);
    }

    @Test
    void aTransactionOutsideAnyRetryIsStillRolledBack() {
        new TransactionTemplate(manager()).executeWithoutResult(status -> {
            context.getBean(MongoTemplate.class).insert(new Document(), target);
            status.setRollbackOnly();
        });

        assertThat(effects()).isZero();
    }

    @Test
    void aReactiveTransactionIsStillRolledBack() {
        TransactionalOperator transaction =
                TransactionalOperator.create(new org.springframework.data.mongodb.ReactiveMongoTransactionManager(
                        context.getBean(org.springframework.data.mongodb.ReactiveMongoDatabaseFactory.class)));

        assertThatThrownBy(context.getBean(ReactiveMongoTemplate.class)
                .insert(new Document(), target)
                .then(Mono.error(Apps.refused()))
                .as(transaction::transactional)::block);

        assertThat(effects()).isZero();
    }
}
