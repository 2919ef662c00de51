package dev.transientretry.spring.config;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Arbiter;
import dev.transientretry.Backoff;
import dev.transientretry.Breaker;
import dev.transientretry.Budget;
import dev.transientretry.FaultClassifier;
import dev.transientretry.Hedge;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spring.config.PolicyProperties.BackoffKeys;
import dev.transientretry.spring.config.PolicyProperties.BackoffType;
import dev.transientretry.spring.config.PolicyProperties.BreakerKeys;
import dev.transientretry.spring.config.PolicyProperties.BudgetKeys;
import dev.transientretry.spring.config.PolicyProperties.HedgeKeys;
import dev.transientretry.spring.config.PolicyProperties.Nested;
import dev.transientretry.spring.config.PolicyProperties.OnGiveUp;
import dev.transientretry.spring.config.condition.ResultCondition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Builds one policy from bound properties. What they leave unset keeps the default of {@link RetryPolicy.Builder}. */
final class PolicyAssembler {

    private final Bound bound;
    private final PolicyBeans beans;
    private final RetryPolicy.Builder policy;
    private Budget size = Budget.DEFAULT;
    private Breaker breaker = Breaker.DEFAULT;
    private Hedge hedge = Hedge.after(RetryPolicy.DEFAULT_DELAY);
    private RetryPolicy built;
    private final boolean isDefaults;

    private PolicyAssembler(String name, Bound bound, PolicyBeans beans) {
        this.bound = bound;
        this.isDefaults = name.equals(Settings.DEFAULT);
        this.beans = beans;
        this.policy = RetryPolicy.builder().name(name);
        this.built = policy.build();
    }

    /** Where a value is bad, its default stands in, so that the checks after it still run. */
    static EffectivePolicy assemble(String name, String place, Bound bound, PolicyBeans beans) {
        PolicyProperties keys = bound.as(PolicyProperties.class);
        PolicyAssembler assembler = new PolicyAssembler(name, bound, beans);
        assembler.limits(keys);
        assembler.backoff(keys.backoff());
        assembler.faults(keys);
        assembler.budget(keys.budget());
        assembler.breaker(keys.breaker(), keys.durable().enabled());
        assembler.hedge(keys.hedge());
        bound.check(place, () -> assembler.built = assembler.policy.build());
        Contradictions.check(assembler.built, bound);
        return new EffectivePolicy(assembler.built, keys.durable(), bound.asText());
    }

    private void limits(PolicyProperties keys) {
        bound.apply("max-attempts", keys.maxAttempts(), text -> policy.maxAttempts(Values.attempts(text)));
        bound.apply("timeout", keys.timeout(), policy::timeout);
        bound.apply("hard-timeout", keys.hardTimeout(), policy::hardTimeout);
        bound.apply("attempt-timeout", keys.attemptTimeout(), policy::attemptTimeout);
        bound.apply("on-timeout", keys.onTimeout(), policy::onTimeout);
        bound.apply("max-retry-after", keys.maxRetryAfter(), policy::maxRetryAfter);
        bound.apply("idempotent", keys.idempotent(), policy::idempotent);
        bound.apply("on-give-up", keys.onGiveUp(), how -> policy.wrapOnGiveUp(how == OnGiveUp.WRAP));
        bound.apply("nested", keys.nested(), how -> policy.retryNested(how == Nested.RETRY));
        bound.apply("arbiter", Values.name(keys.arbiter()), name -> policy.arbiter(beans.named(name, Arbiter.class)));
    }

    private void backoff(BackoffKeys keys) {
        Duration delay = Objects.requireNonNullElse(keys.delay(), RetryPolicy.DEFAULT_DELAY);
        Duration cap = cap(delay, keys.maxDelay());
        policy.maxDelay(cap).backoff(Backoff.exponential(delay));
        bound.apply(
                "backoff.multiplier", keys.multiplier(), times -> policy.backoff(Backoff.exponential(delay, times)));
        bound.apply("backoff.type", keys.type(), type -> {
            switch (type) {
                case CONSTANT -> policy.backoff(Backoff.constant(delay));
                case INCREMENTAL -> policy.backoff(Backoff.incremental(delay, needed(keys.step(), "step", type)));
                case LINEAR -> policy.backoff(Backoff.linear(delay));
                case FIBONACCI -> policy.backoff(Backoff.fibonacci(delay));
                case RANDOM ->
                    policy.backoff(Backoff.random(
                            Collections.min(List.of(delay, needed(cap, "max-delay", type))), requireNonNull(cap)));
                case EXPONENTIAL -> {}
            }
        });
        if (bound.layerOf("backoff.bean") <= bound.layerOf("backoff.type")) {
            bound.apply(
                    "backoff.bean", Values.name(keys.bean()), name -> policy.backoff(beans.named(name, Backoff.class)));
        }
        bound.apply("backoff.offset", keys.offset(), policy::offset);
        bound.apply("backoff.jitter", keys.jitter(), policy::jitter);
        bound.apply("backoff.immediate-first-retry", keys.immediateFirstRetry(), policy::immediateFirstRetry);
    }

    /** A delay above an inherited cap raises it. Beside its own cap, it is a contradiction. */
    private @Nullable Duration cap(Duration delay, @Nullable Duration cap) {
        int delayIsNearer = bound.layerOf("backoff.max-delay") - bound.layerOf("backoff.delay");
        if (cap == null || delay.compareTo(cap) <= 0 || delayIsNearer < 0) {
            return cap;
        }
        bound.check(
                bound.place("backoff.delay"),
                () -> Values.require(
                        delayIsNearer > 0,
                        "the delay is above the policy's own max-delay",
                        "Lower delay, or raise max-delay."));
        return delay;
    }

    private void faults(PolicyProperties keys) {
        applyList("retry-on", keys.retryOn(), beans::exception, policy::retryOn);
        applyList("retry-only-on", keys.retryOnlyOn(), beans::exception, policy::retryOnlyOn);
        applyList("fallback-on", keys.fallbackOn(), beans::exception, policy::fallbackOn);
        applyList("abort-on", keys.abortOn(), beans::exception, policy::abortOn);
        applyList(
                "retry-on-message",
                keys.retryOnMessage(),
                text -> text,
                parts -> policy.retryOnMessage(parts.toArray(String[]::new)));
        applyStatuses("retry-on-status", keys.retryOnStatus(), policy::retryOnStatus);
        applyStatuses("refused-status", keys.refusedStatus(), policy::refusedStatus);
        bound.apply(
                "retry-on-result",
                Values.name(keys.retryOnResult()),
                text -> policy.retryOnResult(ResultCondition.parse(text)));
        bound.apply(
                "classifier",
                Values.name(keys.classifier()),
                name -> policy.classifier(beans.named(name, FaultClassifier.class)));
        beans.addSharedTo(policy);
    }

    private void budget(BudgetKeys keys) {
        bound.apply(
                "budget.reserve",
                keys.reserve(),
                reserve -> size = new Budget(reserve, size.ratio(), size.minPerSecond()));
        bound.apply(
                "budget.ratio", keys.ratio(), ratio -> size = new Budget(size.reserve(), ratio, size.minPerSecond()));
        bound.apply(
                "budget.min-per-second",
                keys.minPerSecond(),
                rate -> size = new Budget(size.reserve(), size.ratio(), rate));
        policy.budget(Boolean.FALSE.equals(keys.enabled()) ? null : size);
    }

    private void breaker(BreakerKeys keys, boolean durable) {
        bound.apply(
                "breaker.failure-ratio",
                keys.failureRatio(),
                ratio -> breaker = new Breaker(ratio, breaker.minCalls(), breaker.window(), breaker.openFor()));
        bound.apply(
                "breaker.min-calls",
                keys.minCalls(),
                calls -> breaker = new Breaker(breaker.failureRatio(), calls, breaker.window(), breaker.openFor()));
        bound.apply(
                "breaker.window",
                keys.window(),
                window -> breaker = new Breaker(breaker.failureRatio(), breaker.minCalls(), window, breaker.openFor()));
        bound.apply(
                "breaker.open-for",
                keys.openFor(),
                pause -> breaker = new Breaker(breaker.failureRatio(), breaker.minCalls(), breaker.window(), pause));
        policy.breaker(Objects.requireNonNullElse(keys.enabled(), durable) ? breaker : null);
        if (keys.enabled() == null && !durable) {
            refuseIdleKeys("breaker.", "Set breaker.enabled to true, or to false.");
        }
    }

    private void hedge(HedgeKeys keys) {
        bound.apply("hedge.max", keys.max(), max -> hedge = new Hedge(hedge.after(), max));
        bound.apply("hedge.after", keys.after(), after -> policy.hedge(new Hedge(after, hedge.max())));
        if (!bound.has("hedge.after")) {
            refuseIdleKeys("hedge.", "Set hedge.after.");
        }
    }

    /** A policy that tunes a feature which nothing turns on surely meant to. The defaults may tune it for those that do. */
    private void refuseIdleKeys(String group, String remedy) {
        Keys.POLICY.all().stream()
                .filter(key -> !isDefaults && key.startsWith(group) && bound.layerOf(key) == 0)
                .findFirst()
                .ifPresent(key -> bound.check(
                        bound.place(key),
                        () -> Values.require(false, "it has no effect, since the feature is off", remedy)));
    }

    private void applyStatuses(String key, @Nullable List<String> texts, Consumer<int[]> receiver) {
        applyList(
                key,
                texts,
                Values::statuses,
                all -> receiver.accept(all.stream().flatMapToInt(some -> some).toArray()));
    }

    /** Each bad item is a mistake of its own. */
    private <T> void applyList(
            String key, @Nullable List<String> texts, Function<String, T> parser, Consumer<List<T>> receiver) {
        bound.apply(key, texts, given -> {
            List<T> items = new ArrayList<>();
            given.stream()
                    .filter(StringUtils::hasText)
                    .forEach(text -> bound.apply(key, text, item -> items.add(parser.apply(item))));
            receiver.accept(items);
        });
    }

    private static Duration needed(@Nullable Duration value, String key, BackoffType type) {
        Values.require(
                value != null,
                "a backoff of type " + type.name().toLowerCase(Locale.ROOT) + " needs a " + key,
                "Set backoff." + key + ".");
        return requireNonNull(value);
    }
}
