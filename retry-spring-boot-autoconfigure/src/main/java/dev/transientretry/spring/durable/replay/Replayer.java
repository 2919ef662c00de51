package dev.transientretry.spring.durable.replay;

import com.github.kagkarlsson.scheduler.task.CompletionHandler;
import com.github.kagkarlsson.scheduler.task.Execution;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.ExecutionOperations;
import com.github.kagkarlsson.scheduler.task.helper.CustomTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.transientretry.Attempt;
import dev.transientretry.internal.engine.Call;
import dev.transientretry.internal.engine.Decision;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.config.StoreProperties;
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.durable.format.CallRecord.Progress;
import dev.transientretry.spring.durable.format.UnfitException;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.Storage;
import dev.transientretry.spring.durable.store.StoreLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The task that db-scheduler runs: one attempt of a stored call, and then what the decision says. */
public final class Replayer {

    private final Storage storage;
    private final Resolver resolver;
    private final Pacing pacing;
    private final ReplayTracing traces;
    private final StoreLog log;
    private final HeldRoutes held = new HeldRoutes();

    public Replayer(Storage storage, Resolver resolver, Pacing pacing, ReplayTracing traces, StoreLog log) {
        this.storage = storage;
        this.resolver = resolver;
        this.pacing = pacing;
        this.traces = traces;
        this.log = log;
    }

    public static void warnOfDeadLetter(
            StoreLog log, String id, CallRecord call, String reason, @Nullable Throwable cause) {
        log.warn(
                "A call of " + call.address().shortName() + " (policy " + call.policy() + ") is a dead letter ("
                        + reason + ")",
                call.progress().lastFailure() + "; its id is " + id,
                cause);
    }

    HeldRoutes held() {
        return held;
    }

    /** The task, which asks {@code closing} whether the application is shutting down. */
    CustomTask<byte[]> task(BooleanSupplier closing) {
        return Tasks.custom(CallTable.TASK, byte[].class)
                .onDeadExecution((lost, row) -> setBack(lost, row, Duration.ZERO))
                .onFailure((failed, row) ->
                        setBack(failed, row, storage.settings().takeoverTime().dividedBy(2)))
                .execute((instance, context) -> replay(context.getExecution(), closing));
    }

    private CompletionHandler<byte[]> replay(Execution execution, BooleanSupplier closing) {
        if (closing.getAsBoolean()) {
            return (done, row) -> row.reschedule(done, execution.executionTime);
        }
        try {
            CallRecord stored = CallRecord.read(data(execution));
            AtomicInteger replaying = storage.backlog().of(stored.policy()).replaying;
            replaying.incrementAndGet();
            try {
                return attempt(execution, stored, closing);
            } finally {
                replaying.decrementAndGet();
            }
        } catch (UnfitException unfit) {
            return (done, row) -> leaveOrBury(execution, unfit);
        } finally {
            // An interrupt, from a shutdown or left by the method, would keep the result from being written.
            Thread.interrupted();
        }
    }

    private CompletionHandler<byte[]> attempt(Execution execution, CallRecord stored, BooleanSupplier closing) {
        Resolver.Resolved resolved = resolver.resolve(stored);
        Progress before = stored.progress();
        Instant since = Objects.requireNonNullElseGet(before.since(), Instant::now);
        RetrySite site = pacing.site(resolved.method());
        Call call = site.newCall(resolved.attempt(), null);
        Duration age = Duration.between(since, Instant.now());
        Decision proposed =
                traces.inSpan(stored, call, () -> call.replay(before.attempts(), before.replays(), stored.key(), age));
        if (proposed.turnedAway()) {
            return (done, row) -> putBack(execution, stored.address().route(), site::turnsCallsAway);
        }
        Attempt attempt = call.lastAttempt();
        Decision decision = closing.getAsBoolean() ? proposed.duringShutdown() : proposed;
        if (decision.succeeded()) {
            return (done, row) -> {
                row.remove();
                storage.backlog().of(stored.policy()).add(-1, 0);
            };
        }

        CallRecord next = stored.with(new Progress(
                attempt.number(), before.replays() + (decision.counts() ? 1 : 0), since, attempt.summary()));
        if (decision.goesOn()) {
            return (done, row) -> row.reschedule(done, Instant.now().plusNanos(decision.waitNanos()), next.write());
        }
        return (done, row) ->
                bury(execution, next.asDeadLetter(attempt.summary()), decision.reason(), attempt.failure());
    }

    /** A call stays due while it is left to others, so one that has been due for long is known to no node. */
    private void leaveOrBury(Execution execution, UnfitException unfit) {
        StoreProperties settings = storage.settings();
        String route = unfit.route();
        Duration left = settings.unclaimedTime().minus(Duration.between(execution.executionTime, Instant.now()));
        if (route == null || left.isNegative()) {
            bury(execution, "unresolved", StoreLog.summary(unfit), unfit);
            return;
        }
        long lookAgain = System.nanoTime()
                + Collections.min(List.of(left, settings.takeoverTime())).toNanos();
        putBack(execution, route, () -> lookAgain - System.nanoTime() > 0);
        log.warn(
                "A stored call is left to other nodes",
                StoreLog.summary(unfit) + "; its id is " + execution.taskInstance.getId()
                        + ". If none takes it within transient-retry.store.unclaimed-time, it becomes a dead letter",
                unfit);
    }

    private void putBack(Execution execution, String route, BooleanSupplier holdWhile) {
        // A call that could be fetched again at once would keep this node from all others.
        Instant due = held.hold(route, holdWhile)
                ? execution.executionTime
                : Instant.now().plus(storage.settings().takeoverTime());
        storage.table().putBack(execution.taskInstance.getId(), execution.version, route, due);
    }

    /** Follows a replay that came to no decision: its node died, or its bean could not be made. */
    private void setBack(ExecutionComplete failed, ExecutionOperations<byte[]> row, Duration pause) {
        Execution execution = failed.getExecution();
        Throwable cause = failed.getCause().orElse(null);
        String what = cause == null ? "its node stopped answering" : StoreLog.summary(cause);
        if (!Decision.survives(execution.consecutiveFailures + 1)) {
            bury(execution, "crashed", what, cause);
        } else {
            row.reschedule(failed, Instant.now().plus(pause));
            log.warn("A replay did not finish, and will be made again", what, cause);
        }
    }

    private void bury(Execution execution, String reason, String lastFailure, @Nullable Throwable cause) {
        try {
            bury(execution, CallRecord.read(data(execution)).asDeadLetter(lastFailure), reason, cause);
        } catch (UnfitException unreadable) {
            // It is kept byte for byte, for a node or a person that can read it.
            String id = execution.taskInstance.getId();
            if (storage.table().bury(id, execution.version, data(execution), reason)) {
                log.warn("A stored call is a dead letter (" + reason + ")", lastFailure + "; its id is " + id, cause);
            }
        }
    }

    private void bury(Execution execution, CallRecord letter, String reason, @Nullable Throwable cause) {
        String id = execution.taskInstance.getId();
        if (storage.table().bury(id, execution.version, letter.write(), reason)) {
            storage.backlog().of(letter.policy()).add(-1, 1);
            warnOfDeadLetter(log, id, letter, reason, cause);
        }
    }

    private static byte[] data(Execution execution) {
        return (byte[]) execution.taskInstance.getData();
    }
}
