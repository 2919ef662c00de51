package dev.transientretry.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.test.RetryRecorder;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs an application in a JVM of its own, under the AspectJ agent, with the aop.xml that the library ships. */
class LoadTimeWeavingIT {

    interface Api {
        @TransientRetry
        int inherited();
    }

    static class Service implements Api {

        public String all() {
            return hidden() + " " + shared() + " " + open() + " " + new Helper().own();
        }

        @TransientRetry(maxAttempts = 1, fallback = "instead")
        private int hidden() {
            return Apps.succeedOn(2);
        }

        int instead() {
            return -1;
        }

        @TransientRetry
        static int shared() {
            return Apps.succeedOn(2);
        }

        @TransientRetry
        public int open() {
            return Apps.succeedOn(3);
        }

        @Override
        public int inherited() {
            return Apps.succeedOn(4);
        }
    }

    @TransientRetry
    static class Helper {
        public int own() {
            return Apps.succeedOn(2);
        }
    }

    public static void main(String[] args) {
        Apps.virtual(Service.class)
                .withPropertyValues("transient-retry.mode=aspectj")
                .run(context -> {
                    Service service = context.getBean(Service.class);
                    System.out.println("woven: " + service.all() + "; proxied: " + service.open() + " "
                            + service.inherited() + "; calls: "
                            + context.getBean(RetryRecorder.class)
                                    .calls("default")
                                    .size());
                });
    }

    @Test
    @Timeout(180)
    void callsThatNoProxySeesAreRetriedAndNoneIsAdvisedTwice(@TempDir Path folder) throws Exception {
        Files.createDirectory(folder.resolve("META-INF"));
        Files.writeString(
                folder.resolve("META-INF/aop.xml"),
                "<aspectj><weaver><include within=\"" + getClass().getName() + "*..*\"/><include within=\""
                        + getClass().getName() + "\"/></weaver></aspectj>");
        Path agent = Path.of(org.aspectj.weaver.loadtime.Agent.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Process application = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-javaagent:" + agent,
                        "-cp",
                        folder + File.pathSeparator + System.getProperty("java.class.path"),
                        getClass().getName())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(application.getInputStream())
                    .asString(StandardCharsets.UTF_8)
                    .contains("woven: -1 2 3 2; proxied: 3 4; calls: 6");
        } finally {
            application.destroyForcibly();
        }
    }
}
