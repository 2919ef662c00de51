package dev.transientretry.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Prints the table of docs/performance.md. Forks of one benchmark differ widely, so each round runs one fork of every
 * contender back to back, and a ratio is taken within a round.
 *
 * <p>Arguments: the number of rounds (3), a pattern that picks rows by title (all), and one that picks contenders.
 */
public final class Compare {

    private static final String ANNOTATED = "OURS SPRING SPRING_RETRY RESILIENCE4J BARE_PROXY";
    /** The other peers hand a future on without following it, so they would not retry one that fails. */
    private static final String FUTURES = "OURS RESILIENCE4J";

    private static final String HEAD_TO_HEAD = "OURS SPRING_RETRY";
    private static final String WITH_AND_WITHOUT = "OURS WITHOUT";
    private static final String PROGRAMMATIC = "OURS SPRING SPRING_RETRY RESILIENCE4J FAILSAFE";

    /** A line of the table. Its settings are JMH parameters, or {@code threads}. */
    private record Row(String title, String benchmark, String contenders, List<String> settings) {
        Row(String title, String benchmark, String contenders, String... settings) {
            this(title, benchmark, contenders, List.of(settings));
        }
    }

    private record Score(double nanos, double bytes) {}

    private static final List<Row> ROWS = List.of(
            new Row("Annotated, succeeds", "AnnotatedBenchmark.succeeds", ANNOTATED),
            new Row(
                    "Annotated, succeeds, Prometheus",
                    "AnnotatedBenchmark.succeeds",
                    "OURS SPRING_RETRY RESILIENCE4J",
                    "metrics=true"),
            new Row("Annotated, fails twice", "AnnotatedBenchmark.failsTwice", "OURS SPRING SPRING_RETRY RESILIENCE4J"),
            new Row("Annotated CompletableFuture", "AnnotatedBenchmark.future", FUTURES),
            new Row("Annotated CompletableFuture that completes later", "AnnotatedBenchmark.pendingFuture", FUTURES),
            new Row("Annotated Mono", "AnnotatedBenchmark.mono", "OURS SPRING RESILIENCE4J BARE_PROXY"),
            new Row("Retrier, succeeds", "ProgrammaticBenchmark.succeeds", PROGRAMMATIC),
            new Row("Retrier, fails twice", "ProgrammaticBenchmark.failsTwice", PROGRAMMATIC),
            new Row("Variant: a timeout in our policy", "AnnotatedBenchmark.succeeds", HEAD_TO_HEAD, "timeout=10s"),
            new Row("Variant: a breaker in our policy", "AnnotatedBenchmark.succeeds", HEAD_TO_HEAD, "breaker=true"),
            new Row("Variant: interface proxy", "AnnotatedBenchmark.succeeds", HEAD_TO_HEAD, "classProxies=false"),
            new Row("Variant: 1,000 methods", "AnnotatedBenchmark.succeeds", HEAD_TO_HEAD, "otherMethods=1000"),
            new Row("Variant: 2 threads", "AnnotatedBenchmark.succeeds", HEAD_TO_HEAD, "threads=2"),
            new Row(
                    "Variant: 2 threads, Prometheus",
                    "AnnotatedBenchmark.succeeds",
                    HEAD_TO_HEAD,
                    "threads=2",
                    "metrics=true"),
            new Row("Start-up", "StartupBenchmark.start", ANNOTATED),
            new Row("Watched: a query of 200 rows", "WatchingBenchmark.query", WITH_AND_WITHOUT),
            new Row(
                    "Watched: the query with 5 KB of SQL",
                    "WatchingBenchmark.query",
                    WITH_AND_WITHOUT,
                    "sqlBytes=5120"),
            new Row("Watched: a query that is new each time", "WatchingBenchmark.newQuery", WITH_AND_WITHOUT),
            new Row(
                    "Watched: 5 KB that are new each time",
                    "WatchingBenchmark.newQuery",
                    WITH_AND_WITHOUT,
                    "sqlBytes=5120"),
            new Row("Watched: a write", "WatchingBenchmark.write", WITH_AND_WITHOUT),
            new Row("Watched: a POST", "WatchingBenchmark.post", WITH_AND_WITHOUT),
            new Row("Overhead: RetryInterceptor", "OverheadBenchmark.interceptor", WITH_AND_WITHOUT),
            new Row("Overhead: RetryExchangeFilter", "OverheadBenchmark.filter", WITH_AND_WITHOUT),
            new Row(
                    "Overhead: a watched client outside any retry",
                    "OverheadBenchmark.watchedClient",
                    WITH_AND_WITHOUT),
            new Row("Overhead: classifying a fresh chain of 5", "OverheadBenchmark.classification", WITH_AND_WITHOUT),
            new Row(
                    "Overhead: classifying a fresh chain of 100",
                    "OverheadBenchmark.classification",
                    WITH_AND_WITHOUT,
                    "size=100"),
            new Row("Overhead: a fallback", "OverheadBenchmark.fallback", WITH_AND_WITHOUT),
            new Row("Overhead: attempt-timeout", "OverheadBenchmark.attemptTimeout", WITH_AND_WITHOUT),
            new Row("Overhead: a durable success, 5 readings", "OverheadBenchmark.durableSuccess", WITH_AND_WITHOUT),
            new Row(
                    "Overhead: a durable success, 10,000 readings",
                    "OverheadBenchmark.durableSuccess",
                    WITH_AND_WITHOUT,
                    "size=10000"));

    private Compare() {}

    public static void main(String[] args) throws RunnerException {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 3;
        Pattern titles = Pattern.compile(args.length > 1 ? args[1] : "");
        Pattern names = Pattern.compile(args.length > 2 ? args[2] : "");
        System.out.println("Java " + Runtime.version() + ", "
                + Runtime.getRuntime().availableProcessors() + " cores, " + rounds + " rounds");
        for (Row row : ROWS.stream()
                .filter(each -> titles.matcher(each.title()).find())
                .toList()) {
            Map<String, List<Score>> scores = new LinkedHashMap<>();
            for (int round = 0; round < rounds; round++) {
                for (String contender : Stream.of(row.contenders().split(" "))
                        .filter(name -> names.matcher(name).find())
                        .toList()) {
                    scores.computeIfAbsent(contender, unused -> new ArrayList<>())
                            .add(fork(row, contender));
                }
            }
            print(row, scores);
        }
    }

    private static Score fork(Row row, String contender) throws RunnerException {
        boolean once = row.benchmark().startsWith("Startup");
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("\\." + row.benchmark() + "$")
                .param("library", contender)
                .forks(1)
                .jvmArgs("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")
                .mode(once ? Mode.SingleShotTime : Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .warmupIterations(once ? 0 : contender.equals("RESILIENCE4J") ? 8 : 5)
                .warmupTime(TimeValue.milliseconds(500))
                .measurementIterations(once ? 1 : 5)
                .measurementTime(TimeValue.milliseconds(300))
                .addProfiler("gc")
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        for (String setting : row.settings()) {
            String[] parts = setting.split("=", 2);
            options = parts[0].equals("threads")
                    ? options.threads(Integer.parseInt(parts[1]))
                    : options.param(parts[0], parts[1]);
        }
        RunResult result = new Runner(options.build()).runSingle();
        var allocation = result.getSecondaryResults().get("gc.alloc.rate.norm");
        return new Score(
                result.getPrimaryResult().getStatistics().getPercentile(50),
                allocation == null ? Double.NaN : allocation.getScore());
    }

    private static void print(Row row, Map<String, List<Score>> scores) {
        System.out.println(row.title());
        scores.forEach((name, forks) -> System.out.printf(
                Locale.ROOT,
                "  %-14s %s ns, %,.0f B%n",
                name,
                spread(forks.stream().mapToDouble(Score::nanos), "%,.1f"),
                forks.stream().mapToDouble(Score::bytes).average().orElseThrow()));
        List<Score> ours = scores.get("OURS");
        scores.entrySet().stream()
                .filter(each -> ours != null && !Set.of("OURS", "BARE_PROXY").contains(each.getKey()))
                .min(Comparator.comparingDouble(each ->
                        each.getValue().stream().mapToDouble(Score::nanos).sum()))
                .ifPresent(peer -> System.out.println("  ratio to " + peer.getKey() + ": "
                        + spread(
                                IntStream.range(0, peer.getValue().size())
                                        .mapToDouble(i -> peer.getValue().get(i).nanos()
                                                / requireNonNull(ours).get(i).nanos()),
                                "%.2f")));
    }

    /** The median, and the range in brackets. */
    static String spread(DoubleStream values, String format) {
        double[] sorted = values.sorted().toArray();
        double median = (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
        return String.format(
                Locale.ROOT,
                format + " (" + format + " to " + format + ")",
                median,
                sorted[0],
                sorted[sorted.length - 1]);
    }
}
