package dev.transientretry.spring.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

@Timeout(60)
class ThreadsTest {

    @EnableAsync
    static class Service {
        @TransientRetry(fallback = "instead")
        public CompletableFuture<Object> get(int attempts, Supplier<Object> work) {
            Apps.succeedOn(attempts);
            return CompletableFuture.completedFuture(work.get());
        }

        CompletableFuture<Object> instead(int attempts, Supplier<Object> work) {
            return CompletableFuture.completedFuture(work.get());
        }

        @TransientRetry("brief")
        public CompletableFuture<Object> hang() {
            return new CompletableFuture<>();
        }

        @Async("mail")
        @TransientRetry
        public CompletableFuture<Object> mail(List<String> threads) {
            threads.add(Thread.currentThread().getName());
            return CompletableFuture.completedFuture(Apps.succeedOn(3));
        }
    }

    private final ApplicationContextRunner app = Apps.real(Service.class)
            .withPropertyValues(
                    "transient-retry.defaults.backoff.delay=5ms", "transient-retry.policies.brief.hard-timeout=50ms");

    @Test
    void anAnonymousCallerNeverRunsAsWhoeverLastUsedTheThread() {
        Supplier<Object> whoThenSignIn = () -> {
            String who = SecurityContextHolder.getContext().getAuthentication() + " " + MDC.get("user");
            SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("admin", ""));
            MDC.put("user", "admin");
            return who;
        };
        app.run(context -> {
            List<CompletableFuture<Object>> calls = IntStream.range(0, 200)
                    .mapToObj(i -> context.getBean(Service.class).get(i % 2 == 0 ? 2 : 99, whoThenSignIn))
                    .toList();
            assertThat(calls).map(CompletableFuture::join).containsOnly("null null");
        });
    }

    @Test
    void callbacksThatWaitForOtherCallsAllFinish() {
        app.run(context -> {
            Service service = context.getBean(Service.class);
            List<CompletableFuture<Object>> calls = IntStream.range(0, 50)
                    .mapToObj(i -> service.get(2, () -> i)
                            .thenApply(first -> service.get(2, () -> first).join()))
                    .toList();
            assertThat(calls)
                    .map(CompletableFuture::join)
                    .doesNotHaveDuplicates()
                    .hasSize(50);
        });
    }

    @Test
    void aTimeoutFiresWhileEveryAttemptIsBlocked() {
        CompletableFuture<Object> release = new CompletableFuture<>();
        app.run(context -> {
            Service service = context.getBean(Service.class);
            List<CompletableFuture<Object>> blocked = Stream.generate(() -> service.get(2, release::join))
                    .limit(100)
                    .toList();
            assertThatThrownBy(service.hang()::join).hasCauseInstanceOf(AttemptTimeoutException.class);
            release.complete("released");
            assertThat(blocked).map(CompletableFuture::join).containsOnly("released");
        });
    }

    @Test
    void everyAttemptOfAnAsyncMethodRunsOnItsExecutor() {
        List<String> threads = new CopyOnWriteArrayList<>();
        app.withBean("mail", ThreadPoolTaskExecutor.class)
                .run(context -> assertThat(
                                context.getBean(Service.class).mail(threads).join())
                        .isEqualTo(3));
        assertThat(threads).containsExactly("mail-1", "mail-1", "mail-1");
    }
}
