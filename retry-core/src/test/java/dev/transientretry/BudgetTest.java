package dev.transientretry;

import static dev.transientretry.Script.refused;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.test.RetryRecorder;
import dev.transientretry.test.VirtualTime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BudgetTest {

    final VirtualTime time = new VirtualTime();
    final RetryRecorder recorder = new RetryRecorder();
    final RetryPolicy.Builder policy =
            RetryPolicy.builder().name("p").clock(time).listener(recorder).backoff(Backoff.constant(Duration.ZERO));

    RetrySite site(Budget budget) {
        return (RetrySite) Retrier.of(policy.budget(budget).build());
    }

    @Test
    void anEmptyBudgetRefusesRetriesButNeverFirstAttempts() {
        RetrySite site = site(new Budget(4, 0.5, 0));
        Mode.BLOCKING.call(site, new Script(refused()));
        Mode.BLOCKING.call(site, new Script(refused()));
        recorder.assertLastCall("p", Outcome.BUDGET, 2);
        assertThat(site.budgetRemaining()).isZero();
        assertThat(site.call(() -> "ok")).isEqualTo("ok");
        assertThat(site.budgetRemaining()).isEqualTo(0.5);
    }

    @Test
    void aCallThatEndsWellReturnsItsTokensAndAddsTheRatioUpToTheReserve() {
        RetrySite site = site(new Budget(6, 0.25, 0));
        site.call(() -> "ok");
        assertThat(site.budgetRemaining()).isEqualTo(6);
        Mode.BLOCKING.call(site, new Script(refused()));
        Mode.FUTURE.call(site, new Script(refused(), refused(), "ok"));
        assertThat(site.budgetRemaining()).isEqualTo(3.25);
    }

    @Test
    void timeRefillsTheBudget() {
        time.advance(ofDays(1));
        RetrySite site = site(new Budget(3, 0, 2));
        Mode.BLOCKING.call(site, new Script(refused()));
        time.advance(ofMillis(750));
        assertThat(site.budgetRemaining()).isEqualTo(1.5);
        time.advance(ofDays(9));
        Mode.BLOCKING.call(site, new Script(refused()));
        recorder.assertLastCall("p", Outcome.EXHAUSTED, 4);
    }

    @Test
    void pollingAndPoliciesWithNoLimitAreExempt() {
        policy.retryOnResult("pending"::equals);
        assertThat(Mode.BLOCKING.call(site(new Budget(0, 0, 0)), new Script("pending", "done")))
                .isEqualTo("done");
        policy.unlimitedAttempts();
        RetrySite endless = site(new Budget(0, 0, 0));
        assertThat(Mode.BLOCKING.call(endless, new Script(refused(), "ok"))).isEqualTo("ok");
        assertThat(endless.budgetRemaining()).isNaN();
    }

    @Test
    void aNewPolicyKeepsTheBalanceOfABudgetOfTheSameSize() {
        RetrySite site = site(new Budget(5, 0, 0));
        Mode.BLOCKING.call(site, new Script(refused()));
        site.update(policy.maxAttempts(9).build());
        assertThat(site.budgetRemaining()).isEqualTo(2);
        site.update(policy.budget(new Budget(7, 0, 0)).build());
        assertThat(site.budgetRemaining()).isEqualTo(7);
    }

    @Test
    void concurrentCallsTakeExactlyTheReserve() {
        RetrySite site = site(new Budget(1000, 0, 0));
        Script work = new Script(refused());
        IntStream.range(0, 4000).parallel().forEach(i -> Mode.BLOCKING.call(site, work));
        assertThat(work.runs()).isEqualTo(5000);
    }

    record Traffic(double load, double succeeded) {}

    /** A thousand calls a second for a minute, under the default policy, in simulated time. */
    static Traffic simulate(LongPredicate failsAtMillis) {
        record Due(long at, Runnable then) {}
        PriorityQueue<Due> due = new PriorityQueue<>(Comparator.comparingLong(Due::at));
        AtomicLong now = new AtomicLong();
        RetryClock clock = new RetryClock() {
            @Override
            public long nanoTime() {
                return now.get();
            }

            @Override
            public boolean pass(Duration wait, Runnable then) {
                return due.add(new Due(now.get() + wait.toNanos(), then));
            }
        };
        Retrier retrier = new RetrySite(
                RetryPolicy.builder().clock(clock).random(new Random(4)).build(),
                "m",
                new RetryRuntime(Runnable::run, () -> CallerContext.NONE));
        int calls = 60_000;
        AtomicInteger attempts = new AtomicInteger();
        List<CompletableFuture<String>> answers = new ArrayList<>();
        IOException failure = refused();
        for (long millis = 0; millis < calls; millis++) {
            due.add(new Due(
                    millis * 1_000_000,
                    () -> answers.add(retrier.callAsync(() -> {
                        attempts.incrementAndGet();
                        return failsAtMillis.test(now.get() / 1_000_000)
                                ? CompletableFuture.failedFuture(failure)
                                : CompletableFuture.completedFuture("ok");
                    }))));
        }
        for (Due next = due.poll(); next != null; next = due.poll()) {
            now.set(next.at());
            next.then().run();
        }
        assertThat(answers).allMatch(CompletableFuture::isDone);
        Traffic traffic = new Traffic(
                (double) attempts.get() / calls,
                (double) answers.stream()
                                .filter(each -> !each.isCompletedExceptionally())
                                .count()
                        / calls);
        System.out.println(traffic);
        return traffic;
    }

    @Test
    void aTotalOutageGetsHardlyMoreThanItsNormalLoad() {
        assertThat(simulate(millis -> true).load()).isBetween(1.0, 1.05);
    }

    @Test
    void ninetyNinePercentSucceedWhenThreeAttemptsInTenFail() {
        Random random = new Random(5);
        assertThat(simulate(millis -> random.nextDouble() < 0.3).succeeded()).isGreaterThanOrEqualTo(0.99);
    }

    @Test
    void everyCallRidesOutShortBlackouts() {
        assertThat(simulate(millis -> millis % 10_000 < 300).succeeded()).isOne();
    }

    /** Asks a host, as a watched client would. */
    static Object ask(String host, Script answers) throws Throwable {
        HttpEffect request = HttpEffect.begin(AttemptBinding.current(), "GET", host, name -> null);
        try {
            return answers.call();
        } catch (IOException failure) {
            request.failed(failure);
            throw failure;
        }
    }

    static Object call(RetrySite site, String host, Object... steps) {
        Script answers = new Script(steps);
        return Mode.BLOCKING.call(site, () -> ask(host, answers));
    }

    @Test
    void aHostSpendsAndEarnsOnlyItsOwnBudget() {
        RetrySite site = site(new Budget(3, 0.5, 0));
        call(site, "dead", refused());

        assertThat(call(site, "flaky", refused(), refused(), "ok")).isEqualTo("ok");
        assertThat(site.budgetRemaining()).isZero();
        call(site, "dead", "ok");
        assertThat(site.budgetRemaining()).isEqualTo(0.5);
    }

    @Test
    void aSuccessThatNamesNoHostEarnsForAll() {
        RetrySite site = site(new Budget(3, 0.5, 0));
        call(site, "dead", refused());

        site.call(() -> "ok");
        time.advance(ofMillis(10));

        assertThat(site.budgetRemaining()).isEqualTo(0.5);
    }

    @Test
    void pastTwoHundredFailingHostsTheRestShareOneBudget() {
        RetrySite site = site(new Budget(1, 0, 0));
        Script down = new Script(refused());

        IntStream.range(0, 1000).forEach(host -> Mode.BLOCKING.call(site, () -> ask("host" + host, down)));

        assertThat(down.runs()).isEqualTo(1000 + 200 + 1);
    }
}
