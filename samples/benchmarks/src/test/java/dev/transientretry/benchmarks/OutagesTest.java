package dev.transientretry.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Budget;
import dev.transientretry.Hedge;
import dev.transientretry.benchmarks.Outages.Contender;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutagesTest {

    private static final Hedge HEDGE = Hedge.after(Duration.ofMillis(20));

    @ParameterizedTest
    @ValueSource(doubles = {60, 61.7, 63.4})
    void anOpenBreakerSparesAHungDependencyAndNoticesItsReturn(double returnsAt) {
        Outages.Hang hang = Outages.hang(Contender.OURS, returnsAt);

        assertThat(hang.loadWhileOpen()).isLessThan(0.01);
        assertThat(hang.answeredAtOnce()).isGreaterThan(0.99);
        assertThat(hang.recovery()).isLessThan(8);
    }

    @Test
    void anHourOfFlakinessNeverOpensTheBreaker() {
        Outages.Flaky flaky = Outages.flaky(Contender.OURS);

        assertThat(flaky.turnedAway()).isZero();
        assertThat(flaky.succeeded()).isGreaterThan(0.99);
    }

    @Test
    void aDeadHostLeavesTheOthersAlone() {
        Outages.Hosts hosts = Outages.hosts(Contender.OURS);

        assertThat(hosts.healthyFailed()).isLessThan(0.001);
        assertThat(hosts.loadOnDead()).isLessThan(1.1);
    }

    @Test
    void hedgingCutsTheTailTenfoldForLittleLoad() {
        Outages.Tail hedged = Outages.tail(0.03, HEDGE);

        assertThat(hedged.p99()).isLessThanOrEqualTo(Outages.tail(0.03, null).p99() / 10);
        assertThat(hedged.load()).isLessThanOrEqualTo(1.05);
    }

    @Test
    void whenAllIsSlowHedgesStayWithinTheBudget() {
        Budget budget = Budget.DEFAULT;
        double allowed = budget.ratio() + (budget.reserve() + 120 * budget.minPerSecond()) / 120_000;

        assertThat(Outages.tail(1, HEDGE).load()).isBetween(1.1, 1 + allowed);
    }
}
