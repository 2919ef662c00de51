package dev.transientretry.spring.dns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.AutoConfigureTransientRetry;
import dev.transientretry.spring.site.RetryConfigAutoConfiguration;
import dev.transientretry.spring.testing.OwnJvm;
import dev.transientretry.spring.testing.RetryWarnings;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;

class DnsIT {

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(RetryConfigAutoConfiguration.class, RetryDnsAutoConfiguration.class));

    @Test
    void withTheKeysARetryFindsAHostThatAppearedAndThenMoved(@TempDir Path folder) throws Exception {
        assertThat(moveHost(folder, "-Dtransient-retry.dns.ttl=0s", "-Dtransient-retry.dns.negative-ttl=0s"))
                .contains("attempts: [UnknownHostException, ConnectException, connected]")
                .doesNotContain("keeps the address");
    }

    @Test
    void withoutATtlEveryRetryGoesToTheOldAddressAndALongCacheIsWarnedOf(@TempDir Path folder) throws Exception {
        assertThat(moveHost(folder, "-Dsun.net.inetaddr.ttl=-1", "-Dtransient-retry.dns.negative-ttl=0s"))
                .contains("attempts: [UnknownHostException, ConnectException, ConnectException]")
                .containsOnlyOnce("The JVM keeps the address of a host for ever");
    }

    @ParameterizedTest
    @CsvSource({"60, false", "61, true", "junk, false"})
    void theWarningBeginsPastAMinute(String seconds, boolean warned) {
        System.setProperty("sun.net.inetaddr.ttl", seconds);
        try (RetryWarnings warnings = new RetryWarnings()) {
            application.run(context -> assertThat(context).hasNotFailed());
            assertThat(warnings.about("transient-retry.dns.ttl")).hasSize(warned ? 1 : 0);
        } finally {
            System.clearProperty("sun.net.inetaddr.ttl");
        }
    }

    @ParameterizedTest
    @CsvSource({"ttl=500ms, whole seconds", "ttl=30, has no unit", "negative-ttl=-1s, is negative"})
    void aTimeThatTheJvmCannotUseStopsStartUp(String setting, String complaint) {
        application
                .withPropertyValues("transient-retry.dns." + setting)
                .run(context ->
                        assertThat(context).getFailure().hasMessageContainingAll("transient-retry.dns.", complaint));
    }

    private static String moveHost(Path folder, String ttl, String negativeTtl) throws Exception {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
        return OwnJvm.run(folder, MovingHost.class, "-Djdk.net.hosts.file=" + hosts, ttl, negativeTtl);
    }

    /** The host is unknown at first, then at an address where nothing listens, and then at the right one. */
    @AutoConfigureTransientRetry
    static final class MovingHost {

        @SuppressWarnings("AddressSelection") // Each name here has one address.
        public static void main(String[] args) throws IOException {
            Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
            List<String> attempts = new ArrayList<>();
            SpringApplication application = new SpringApplication(MovingHost.class);
            application.setWebApplicationType(WebApplicationType.NONE);
            try (ConfigurableApplicationContext context = application.run();
                    ServerSocket server = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"))) {
                Retrier retrier = Retrier.of(RetryPolicy.builder()
                        .maxAttempts(3)
                        .clock(new VirtualTime())
                        .build());
                Throwable unused = catchThrowable(() -> retrier.run(() -> {
                    try {
                        new Socket("inventory.test", server.getLocalPort()).close();
                        attempts.add("connected");
                    } catch (IOException failure) {
                        attempts.add(failure.getClass().getSimpleName());
                        Files.writeString(
                                hosts, (attempts.size() == 1 ? "127.0.0.2" : "127.0.0.1") + " inventory.test\n");
                        throw failure;
                    }
                }));
            }
            System.out.println("attempts: " + attempts);
        }
    }
}
