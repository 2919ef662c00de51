package dev.transientretry.benchmarks;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.context.ConfigurableApplicationContext;

/** A call of an annotated method, through the proxy that a Boot application made. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class AnnotatedBenchmark {

    @Param("OURS")
    public Library library;

    @Param("false")
    public boolean metrics;

    @Param("true")
    public boolean classProxies;

    /** How many other annotated methods the application has, each called once before the timing. */
    @Param("0")
    public int otherMethods;

    /** A soft timeout for our policy, as in the README, which costs a reading of the clock. */
    @Param("none")
    public String timeout;

    @Param("false")
    public boolean breaker;

    private ConfigurableApplicationContext context;
    private Service service;
    private String argument = "sku";

    @Setup
    public void start() throws IOException, ReflectiveOperationException {
        var application = Applications.of(library, metrics)
                .properties(
                        "spring.aop.proxy-target-class=" + classProxies,
                        "transient-retry.policies.bench.breaker.enabled=" + breaker,
                        "transient-retry.policies.bench.timeout=" + timeout);
        if (otherMethods > 0) {
            String methods = IntStream.range(0, otherMethods)
                    .mapToObj(i -> library.annotation + " public int other" + i + "() { return " + i + "; }")
                    .collect(Collectors.joining());
            Applications.withClasses(application, Map.of("Many", "class Many {" + methods + "}"));
        }
        context = application.run();
        service = context.getBean(Service.class);
        for (int i = 0; i < otherMethods; i++) {
            Object many = context.getBean("many");
            many.getClass().getSuperclass().getMethod("other" + i).invoke(many);
        }
        Applications.warmOtherProxies();
        // A library that did not retry would be timed for nothing. This also shows the compiler the failing path.
        for (int i = 0; library != Library.BARE_PROXY && i < 300; i++) {
            service.failTwice(new Service.Attempts());
        }
    }

    @TearDown
    public void stop() {
        context.close();
    }

    @Benchmark
    public String succeeds() {
        return service.succeed(argument);
    }

    @Benchmark
    public String failsTwice(Service.Attempts attempts) {
        return service.failTwice(attempts);
    }

    @Benchmark
    public String future() {
        return service.future(CompletableFuture.completedFuture(argument)).join();
    }

    @Benchmark
    public String pendingFuture() {
        CompletableFuture<String> source = new CompletableFuture<>();
        CompletableFuture<String> answer = service.future(source);
        source.complete(argument);
        return answer.join();
    }

    @Benchmark
    public @Nullable String mono() {
        return service.mono(argument).block();
    }
}
