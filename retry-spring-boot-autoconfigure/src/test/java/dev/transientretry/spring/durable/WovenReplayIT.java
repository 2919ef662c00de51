package dev.transientretry.spring.durable;

import static dev.transientretry.spring.durable.Apps.calls;
import static dev.transientretry.spring.durable.Apps.eventually;
import static dev.transientretry.spring.durable.Apps.on;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.spring.TransientRetry;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs in a JVM of its own, under the AspectJ agent. */
class WovenReplayIT {

    static class Service {

        private final Remote remote;

        Service(Remote remote) {
            this.remote = remote;
        }

        public void handle() {
            hidden("hello");
        }

        @TransientRetry("mail")
        private void hidden(String text) {
            remote.take(text);
        }
    }

    public static void main(String[] args) {
        Remote remote = new Remote();
        on().withPropertyValues("transient-retry.mode=aspectj", "transient-retry.policies.soon.max-attempts=3")
                .withBean(Service.class, remote)
                .run(context -> {
                    context.getBean(Service.class).handle();
                    eventually()
                            .until(() -> calls(context, StoredCall.State.DEAD).size() == 1);
                    System.out.println("attempts: "
                            + remote.attempts.stream().map(Remote.Seen::attempt).toList());
                });
    }

    @Test
    @Timeout(180)
    void aPrivateMethodIsStoredOnceAndEachReplayIsOneAttempt(@TempDir Path folder) throws Exception {
        Path weaving = Files.writeString(
                folder.resolve("aop.xml"),
                "<aspectj><weaver><include within=\"" + Service.class.getCanonicalName() + "\"/></weaver></aspectj>");
        URI agent = org.aspectj.weaver.loadtime.Agent.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI();
        Process application = Node.java(
                        getClass(),
                        List.of(
                                "-javaagent:" + Path.of(agent),
                                "-Dorg.aspectj.weaver.loadtime.configuration=META-INF/aop.xml;" + weaving.toUri()))
                .start();
        try {
            assertThat(application.getInputStream())
                    .asString(StandardCharsets.UTF_8)
                    .contains("attempts: [1, 2, 3, 4, 5]");
        } finally {
            application.destroyForcibly();
        }
    }
}
