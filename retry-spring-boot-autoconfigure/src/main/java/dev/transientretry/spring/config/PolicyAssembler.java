package dev.transientretry.spring.config;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Arbiter;
import dev.transientretry.Backoff;
import dev.transientretry.Budget;
import dev.transientretry.FaultClassifier;
import dev.transientretry.Idempotent;
import dev.transientretry.Jitter;
import dev.transientretry.OnTimeout;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.config.PolicyProperties.BackoffType;
import dev.transientretry.spring.config.PolicyProperties.Durable;
import dev.transientretry.spring.config.PolicyProperties.Nested;
import dev.transientretry.spring.config.PolicyProperties.OnGiveUp;
import dev.transientretry.spring.config.PolicyProperties.WhenFull;
import dev.transientretry.spring.config.condition.ResultCondition;
import dev.transientretry.spring.mistakes.BadValue;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds one policy from merged values. */
final class PolicyAssembler {

    private final Values values;
    private final PolicyBeans beans;
    private final RetryPolicy.Builder policy;
    private Budget size = Budget.DEFAULT;

    private PolicyAssembler(String name, Values values, PolicyBeans beans) {
        this.values = values;
        this.beans = beans;
        this.policy = RetryPolicy.builder().name(name);
    }

    /** Where a value is bad, its default stands in, so that the checks after it still run. */
    static EffectivePolicy assemble(String name, String place, Values values, PolicyBeans beans) {
        PolicyAssembler assembler = new PolicyAssembler(name, values, beans);
        assembler.limits();
        assembler.backoff();
        assembler.faults();
        assembler.budget();
        RetryPolicy built = values.attempt(place, assembler.policy::build);
        return new EffectivePolicy(
                built != null ? built : RetryPolicy.builder().name(name).build(), assembler.durable(), values.asText());
    }

    private void limits() {
        values.apply("max-attempts", Parsers::attempts, policy::maxAttempts);
        values.apply("timeout", Parsers::duration, policy::timeout);
        values.apply("hard-timeout", Parsers::duration, policy::hardTimeout);
        values.apply("attempt-timeout", Parsers::duration, policy::attemptTimeout);
        values.apply("on-timeout", Parsers.choice(OnTimeout.class), policy::onTimeout);
        values.apply(
                "max-retry-after",
                text -> Objects.requireNonNullElse(Parsers.duration(text), ChronoUnit.FOREVER.getDuration()),
                policy::maxRetryAfter);
        values.apply("idempotent", PolicyAssembler::idempotent, policy::idempotent);
        values.apply("on-give-up", Parsers.choice(OnGiveUp.class), how -> policy.wrapOnGiveUp(how == OnGiveUp.WRAP));
        values.apply("nested", Parsers.choice(Nested.class), how -> policy.retryNested(how == Nested.RETRY));
        values.apply("arbiter", Parsers::name, name -> policy.arbiter(beans.named(name, Arbiter.class)));
    }

    private void backoff() {
        Duration delay = values.get(
                "backoff.delay",
                text -> Objects.requireNonNullElse(Parsers.duration(text), Duration.ZERO),
                RetryPolicy.DEFAULT_DELAY);
        Duration cap = cap(delay);
        Duration step = values.find("backoff.step", Parsers::duration);
        double multiplier = values.get("backoff.multiplier", Parsers::decimal, 2.0);
        values.check(values.place("backoff.multiplier"), () -> policy.backoff(Backoff.exponential(delay, multiplier)));
        values.apply("backoff.type", Parsers.choice(BackoffType.class), type -> {
            switch (type) {
                case CONSTANT -> policy.backoff(Backoff.constant(delay));
                case INCREMENTAL -> policy.backoff(Backoff.incremental(delay, needed(step, "step", type)));
                case LINEAR -> policy.backoff(Backoff.linear(delay));
                case FIBONACCI -> policy.backoff(Backoff.fibonacci(delay));
                case RANDOM ->
                    policy.backoff(Backoff.random(
                            Collections.min(List.of(delay, needed(cap, "max-delay", type))), requireNonNull(cap)));
                case EXPONENTIAL -> {}
            }
        });
        if (values.depth("backoff.bean") >= values.depth("backoff.type")) {
            values.apply("backoff.bean", Parsers::name, name -> policy.backoff(beans.named(name, Backoff.class)));
        }
        policy.maxDelay(cap);
        values.apply("backoff.offset", Parsers::duration, policy::offset);
        values.apply("backoff.jitter", Parsers.choice(Jitter.class), policy::jitter);
        values.apply("backoff.immediate-first-retry", Parsers::flag, policy::immediateFirstRetry);
    }

    /** A delay above an inherited cap raises it. Beside its own cap, it is a contradiction. */
    private @Nullable Duration cap(Duration delay) {
        Duration cap = values.find("backoff.max-delay", Parsers::duration);
        int delayIsLater = values.depth("backoff.delay") - values.depth("backoff.max-delay");
        if (cap == null || delay.compareTo(cap) <= 0 || delayIsLater < 0) {
            return cap;
        }
        if (delayIsLater == 0) {
            values.check(values.place("backoff.delay"), () -> {
                throw new BadValue("the delay is above the policy's own max-delay", "Lower delay, or raise max-delay.");
            });
        }
        return delay;
    }

    private void faults() {
        values.applyList("retry-on", beans::exception, policy::retryOn);
        values.applyList("abort-on", beans::exception, policy::abortOn);
        values.applyList(
                "retry-on-message", text -> text, parts -> policy.retryOnMessage(parts.toArray(String[]::new)));
        values.applyList(
                "retry-on-status",
                Parsers::statuses,
                lists -> policy.retryOnStatus(
                        lists.stream().flatMapToInt(IntStream::of).toArray()));
        values.apply("retry-on-result", ResultCondition::parse, policy::retryOnResult);
        values.apply("classifier", Parsers::name, name -> policy.classifier(beans.named(name, FaultClassifier.class)));
        beans.addSharedTo(policy);
    }

    private void budget() {
        values.apply(
                "budget.reserve",
                Parsers::integer,
                reserve -> size = new Budget(reserve, size.ratio(), size.minPerSecond()));
        values.apply(
                "budget.ratio",
                Parsers::decimal,
                ratio -> size = new Budget(size.reserve(), ratio, size.minPerSecond()));
        values.apply(
                "budget.min-per-second",
                Parsers::decimal,
                rate -> size = new Budget(size.reserve(), size.ratio(), rate));
        policy.budget(values.get("budget.enabled", Parsers::flag, true) ? size : null);
    }

    private Durable durable() {
        return new Durable(
                values.get("durable.enabled", Parsers::flag, false),
                values.get("durable.schedule", text -> text, "agent"),
                values.get("durable.max-stored", Parsers::positive, 100_000),
                values.get("durable.when-full", Parsers.choice(WhenFull.class), WhenFull.REJECT));
    }

    private static @Nullable Idempotent idempotent(String text) {
        boolean spokenFlag = text.matches("(?i)yes|no|on|off");
        return Parsers.choice(Idempotent.class)
                .apply(spokenFlag ? Parsers.flag(text).toString() : text);
    }

    private static Duration needed(@Nullable Duration value, String key, BackoffType type) {
        if (value == null) {
            throw new BadValue(
                    "a backoff of type " + type.name().toLowerCase(Locale.ROOT) + " needs a " + key,
                    "Set backoff." + key + ".");
        }
        return value;
    }
}
