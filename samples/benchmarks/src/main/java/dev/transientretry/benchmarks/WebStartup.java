package dev.transientretry.benchmarks;

import dev.transientretry.spring.TransientRetry;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;

/**
 * Times a web and JDBC application from the JVM's start to the end of its first retried call, with our starter and with Spring's own
 * annotation. Each has only the jars that its users would have. The argument is the number of rounds (15).
 */
public final class WebStartup {

    private static final Predicate<String> APPLICATION = Pattern.compile(
                    "benchmarks.target|HikariCP|h2-|tomcat-embed|jackson|logback|slf4j|log4j|snakeyaml|jakarta|jspecify|commons-logging"
                            + "|micrometer-(commons|observation)-\\d|spring-(aop|beans|context|core|expression|jdbc|tx|web|webmvc)-\\d"
                            + "|spring-boot-((autoconfigure|http-converter|jdbc|persistence|servlet|sql|tomcat|transaction|web-server|webmvc)-)?\\d")
            .asPredicate();
    private static final Predicate<String> STARTER = Pattern.compile(
                    "retry-(core|spring-boot)|aspectjweaver|micrometer-core|HdrHistogram|LatencyUtils|context-propagation")
            .asPredicate();

    private record Start(double millis, double classes) {}

    @EnableAutoConfiguration
    static class Ours {
        @TransientRetry
        public void check(JdbcTemplate jdbc) {
            jdbc.execute("select 1");
        }
    }

    @EnableAutoConfiguration
    @EnableResilientMethods
    static class Spring {
        @Retryable
        public void check(JdbcTemplate jdbc) {
            jdbc.execute("select 1");
        }
    }

    /** The application's own JVM. */
    static final class Once {
        private Once() {}

        public static void main(String[] args) {
            boolean ours = args[0].equals("OURS");
            try (ConfigurableApplicationContext context = SpringApplication.run(
                    ours ? Ours.class : Spring.class,
                    "--server.port=0",
                    "--server.address=127.0.0.1",
                    "--logging.level.root=off",
                    "--spring.main.banner-mode=off",
                    "--transient-retry.defaults.max-attempts=3")) {
                JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
                if (ours) {
                    context.getBean(Ours.class).check(jdbc);
                } else {
                    context.getBean(Spring.class).check(jdbc);
                }
                System.out.print(ManagementFactory.getRuntimeMXBean().getUptime() + " "
                        + ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount());
            }
        }
    }

    private WebStartup() {}

    public static void main(String[] args) throws IOException {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 15;
        List<Start> ours = new ArrayList<>();
        List<Start> spring = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            ours.add(start("OURS", APPLICATION.or(STARTER)));
            spring.add(start("SPRING", APPLICATION.and(STARTER.negate())));
        }
        print("Ours, ms", rounds, i -> ours.get(i).millis());
        print("Spring, ms", rounds, i -> spring.get(i).millis());
        print(
                "Longer by, %",
                rounds, i -> 100 * (ours.get(i).millis() / spring.get(i).millis() - 1));
        print("More classes", rounds, i -> ours.get(i).classes() - spring.get(i).classes());
    }

    private static Start start(String contender, Predicate<String> jars) throws IOException {
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(jars)
                .collect(Collectors.joining(File.pathSeparator));
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        classPath,
                        Once.class.getName(),
                        contender)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String[] figures = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8).split(" ", 2);
        return new Start(Double.parseDouble(figures[0]), Double.parseDouble(figures[1]));
    }

    private static void print(String title, int rounds, IntToDoubleFunction figure) {
        System.out.println(
                title + ": " + Compare.spread(IntStream.range(0, rounds).mapToDouble(figure), "%,.1f"));
    }
}
