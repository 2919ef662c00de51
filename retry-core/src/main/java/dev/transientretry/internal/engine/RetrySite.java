package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Retrier;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Task;
import dev.transientretry.internal.fault.Libraries;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.spi.Checkpoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One place that retries, such as an annotated method. It owns the budgets and breakers, and outlives changes of policy. */
public final class RetrySite implements Retrier {

    /** The method name of a site that is no annotated method. */
    public static final String NO_METHOD = "none";

    final RetryRuntime runtime;
    final LongAdder waiting = new LongAdder();
    private final String method;
    private volatile Plan plan;

    /** A site named {@code method} in meters and logs. */
    public RetrySite(RetryPolicy policy, String method, RetryRuntime runtime) {
        this(policy, method, runtime, null);
    }

    private RetrySite(RetryPolicy policy, String method, RetryRuntime runtime, @Nullable Plan other) {
        this.method = method;
        this.runtime = runtime;
        this.plan = new Plan(this, policy, other);
    }

    /** A site for the same work under another policy, which shares this one's breaker if it has the same settings for it. */
    public RetrySite under(RetryPolicy policy, RetryRuntime runtime) {
        return new RetrySite(policy, method, runtime, plan);
    }

    /** Changes the policy for calls that start from now on. A budget or breaker with the same settings keeps its state. */
    public void update(RetryPolicy policy) {
        plan = new Plan(this, policy, plan);
    }

    @Override
    public RetryPolicy policy() {
        return plan.policy;
    }

    /** {@code Class.method}, or {@link #NO_METHOD}. */
    public String method() {
        return method;
    }

    /** The runtime that this site waits on. */
    public RetryRuntime runtime() {
        return runtime;
    }

    /** The calls that are now between two attempts. */
    public long waiting() {
        return waiting.sum();
    }

    /** The tokens left in the emptiest budget, or NaN if no budget applies. */
    public double budgetRemaining() {
        Budgets budget = plan.budget;
        return budget == null ? Double.NaN : budget.remaining();
    }

    /** Whose breakers are open; null if the policy has no breaker. */
    public @Nullable List<String> openBreakers() {
        Circuits circuits = plan.circuits;
        return circuits == null ? null : circuits.open();
    }

    /** Whether the site's own breaker would turn a call away now. */
    public boolean turnsCallsAway() {
        Circuits circuits = plan.circuits;
        return circuits != null && requireNonNull(circuits.of(null)).pauseLeft() > 0;
    }

    /** Begins a call for a driver outside the core, inside the attempt {@code enclosing} if there is one. */
    public Call newCall(Task<?, ?> task, @Nullable RetryContext enclosing) {
        return newCall(plan, task, AttemptScope.of(enclosing));
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // The result is the task's own, null or not.
    public <T extends @Nullable Object, X extends Throwable> T call(Task<T, X> task) throws X {
        return (T) start(task, false);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(Task<? extends CompletionStage<T>, ?> task) {
        return (CompletableFuture<T>) requireNonNull(start(task, true));
    }

    /** As {@link #call}, for work that may be stored and replayed. */
    public @Nullable Object callDurably(Operation<?, ?> work) {
        return BlockingDriver.start(newCall(plan, work, CurrentAttempt.get()).durable(), checkpointsFor(work));
    }

    /** The fast path: makes the first attempt with no state at all where the plan allows, and brings in a driver only if need be. */
    private @Nullable Object start(Task<?, ?> task, boolean async) {
        Plan plan = this.plan;
        List<Checkpoint> shared = async ? List.of() : checkpointsFor(task);
        Circuit circuit = plan.circuitOf(task);
        Circuit.Pass pass = circuit == null ? null : circuit.passIfClosed();
        long[] thread = plan.hasFastPath && shared.isEmpty() && (circuit == null || pass != null)
                ? CurrentAttempt.idle()
                : null;
        if (thread == null) {
            plan.warnIfUnhedged(!async);
            Call call = newCall(plan, task, CurrentAttempt.get());
            return async ? FutureDriver.start(call) : BlockingDriver.start(call, shared);
        }
        long start = plan.now();
        CurrentAttempt.flag(thread, start, plan.callLimit);
        Object result;
        try {
            result = task.call();
        } catch (Throwable failure) {
            return takeOver(
                    new Call(plan, task, null, start).afterFastPath(CurrentAttempt.unflag(thread), pass),
                    AttemptResult.failed(failure),
                    async);
        }
        AttemptScope scope = CurrentAttempt.unflag(thread);
        if (!(async ? FutureDriver.hasPlainValue(plan, result) : plan.isPlain(result))) {
            return takeOver(
                    new Call(plan, task, null, start).afterFastPath(scope, pass),
                    new AttemptResult(result, null),
                    async);
        }
        if (scope != null) {
            scope.end();
        }
        if (pass != null) {
            pass.ended(false);
        }
        plan.succeededAtOnce(start, scope);
        return result;
    }

    private static List<Checkpoint> checkpointsFor(Task<?, ?> task) {
        return !Libraries.haveCheckpoints() || (task instanceof Operation<?, ?> rich && !rich.sharesCallersState())
                ? List.of()
                : Libraries.checkpoints();
    }

    private static Call newCall(Plan plan, Task<?, ?> task, @Nullable AttemptScope enclosing) {
        return new Call(plan, task, enclosing, plan.now());
    }

    private static @Nullable Object takeOver(Call call, AttemptResult first, boolean async) {
        return async ? FutureDriver.resume(call, first) : BlockingDriver.resume(call, first);
    }
}
