package dev.transientretry.spring.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.Fault;
import dev.transientretry.Outcome;
import dev.transientretry.Retrier;
import dev.transientretry.VoidTask;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.Retriers;
import dev.transientretry.spring.testing.CuttingProxy;
import dev.transientretry.spring.testing.Programs;
import feign.Client;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisReactiveAutoConfiguration;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import reactor.core.publisher.Mono;
import redis.clients.jedis.Jedis;

@ParameterizedClass
@ValueSource(strings = {"lettuce", "jedis"})
class RedisIT extends StackContract {

    @EnableCaching
    static class Counter extends Client {

        @Autowired
        StringRedisTemplate redis;

        @Override
        void write(String key) {
            redis.opsForValue().increment(key);
        }
    }

    static class Prices {
        @Cacheable("prices")
        public String of(String sku) {
            return "2900";
        }
    }

    @org.junit.jupiter.params.Parameter
    String driver;

    private Server server;
    private Jedis admin;
    private CuttingProxy proxy;

    @BeforeAll
    void startServer() {
        server = untilTheEnd(new Server());
        server.start(Programs.find("redis-server"), "--bind", "127.0.0.1", "--port", server.port, "--save", "")
                .listening();
        admin = untilTheEnd(new Jedis("127.0.0.1", server.port));
        admin.lpush("wrong", "a list");
    }

    @Override
    SpringApplicationBuilder application() throws IOException {
        proxy = untilTheEnd(new CuttingProxy(server.port));
        return with(
                        Counter.class,
                        DataRedisAutoConfiguration.class,
                        DataRedisReactiveAutoConfiguration.class,
                        CacheAutoConfiguration.class)
                .sources(Prices.class)
                .properties(
                        "spring.data.redis.host=127.0.0.1",
                        "spring.data.redis.port=" + proxy.port(),
                        "spring.data.redis.timeout=1s",
                        "spring.data.redis.client-type=" + driver,
                        "spring.cache.type=redis");
    }

    /** As after a failover, the server is now a replica. Its primary is a port that nothing listens on. */
    @Override
    void refuse(boolean forNow) {
        if (forNow) {
            admin.replicaof("127.0.0.1", Programs.freePort());
        } else {
            admin.replicaofNoOne();
        }
    }

    @Override
    void loseReply() {
        proxy.withholdReplies();
    }

    @Override
    int effects() {
        return Integer.parseInt(admin.get(target));
    }

    @Test
    void aCacheAndOtherRepeatableCommandsDoNotStopARetry() throws Exception {
        StringRedisTemplate redis = context.getBean(StringRedisTemplate.class);

        client.any(() -> {
            context.getBean(Prices.class).of(target);
            redis.opsForValue().set(target, "1", ofSeconds(60));
            redis.opsForValue().get(target);
            redis.delete(target);
            redis.opsForHash().put(target, "field", "1");
            redis.delete(target);
            failOnce();
        });

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aGuardIsAnEffect() throws Exception {
        StringRedisTemplate redis = context.getBean(StringRedisTemplate.class);
        for (VoidTask<Exception> guard : List.<VoidTask<Exception>>of(
                () -> redis.opsForValue().setIfAbsent(target + 1, "x"),
                () -> redis.opsForValue().setIfAbsent(target + 2, "x", ofSeconds(60)),
                () -> redis.opsForSet().add(target + 3, "x"))) {
            client.any(() -> {
                guard.run();
                failOnce();
            });
            assertEnded(Outcome.UNSAFE, 1);
        }
    }

    @Test
    void aReadIsRetriedWhenItsReplicaHasLostItsPrimaryAndWhenItTimesOut() throws Exception {
        StringRedisTemplate redis = context.getBean(StringRedisTemplate.class);
        redis.opsForValue().get(target);
        admin.configSet("replica-serve-stale-data", "no");

        client.any(() -> {
            refuse(isFirstAttempt());
            redis.opsForValue().get(target);
        });
        admin.configSet("replica-serve-stale-data", "yes");
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);

        client.any(() -> {
            if (isFirstAttempt()) {
                admin.clientPause(1300);
            }
            redis.opsForValue().get(target);
        });
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void aServerThatIsBusyWithAScriptIsAskedAgain() throws Exception {
        admin.configSet("busy-reply-threshold", "10");
        client.write(target);
        try (Socket script = new Socket(InetAddress.getLoopbackAddress(), server.port)) {
            script.getOutputStream().write("EVAL \"while true do end\" 0\r\n".getBytes(UTF_8));
            org.awaitility.Awaitility.await().until(() -> catchThrowable(admin::ping) != null);

            client.run(
                    target,
                    () -> {
                        if (!isFirstAttempt()) {
                            admin.scriptKill();
                            script.getInputStream().read();
                        }
                    },
                    () -> {});
        }

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
        assertEffects(2);
    }

    @Test
    void reactiveCommandsAreSeen() {
        // Only Lettuce has them.
        context.getBeanProvider(ReactiveStringRedisTemplate.class).ifAvailable(redis -> {
            Retrier retrier = context.getBean(Retriers.class).get("default");
            Consumer<Mono<?>> thenFail = command -> assertThatThrownBy(() -> retrier.callAsync(
                            () -> command.then(Mono.error(Apps.refused())).toFuture())
                    .join());

            thenFail.accept(redis.opsForValue().set(target, "1", ofSeconds(60)));
            assertEnded(Outcome.EXHAUSTED, 4);
            thenFail.accept(
                    redis.opsForValue().get(target).then(redis.opsForValue().increment(target)));
            assertEnded(Outcome.UNSAFE, 1);
            assertEffects(2);
        });
        assertThat(context.containsBean("reactiveStringRedisTemplate")).isEqualTo(driver.equals("lettuce"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "LOADING Redis is loading the dataset in memory",
                "CLUSTERDOWN The cluster is down",
                "TRYAGAIN Multiple keys request during rehashing of slot"
            })
    void anErrorOfALoadingServerOrOfAClusterProvesThatNothingRan(String reply) {
        RuntimeException error = driver.equals("jedis")
                ? new redis.clients.jedis.exceptions.JedisDataException(reply)
                : io.lettuce.core.internal.ExceptionFactory.createExecutionException(reply);

        assertThat(Fault.of(error).kind()).isEqualTo(Fault.Kind.NOT_EXECUTED);
    }

    @ParameterizedTest
    @CsvSource({"false, 3", "true, 2"})
    void lettuceSendsALostCommandAgainUnlessItIsToldNotTo(boolean told, int count) {
        io.lettuce.core.RedisClient lettuce =
                io.lettuce.core.RedisClient.create("redis://127.0.0.1:" + proxy.port() + "?timeout=1s");
        lettuce.setOptions(
                io.lettuce.core.ClientOptions.builder().autoReconnect(!told).build());
        try (lettuce;
                var connection = lettuce.connect()) {
            connection.sync().incr(target);
            proxy.loseNextReply();
            Throwable unused = catchThrowable(() -> connection.sync().incr(target));
        }

        assertEffects(count);
    }
}
