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
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.durable.format.CallRecord.Progress;
import dev.transientretry.spring.durable.format.UnfitException;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.Storage;
import dev.transientretry.spring.durable.store.StoreLog;
import java.time.Duration;
import java.time.Instant;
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
            return (done, row) -> bury(execution, "unresolved", StoreLog.summary(unfit), unfit);
        } finally {
            // An interrupt, from a shutdown or left by the method, would keep the result from being written.
            Thread.interrupted();
        }
    }

    private CompletionHandler<byte[]> attempt(Execution execution, CallRecord stored, BooleanSupplier closing) {
        Resolver.Resolved resolved = resolver.resolve(stored);
        Progress before = stored.progress();
        Instant since = Objects.requireNonNullElseGet(before.since(), Instant::now);
        Call call = pacing.site(resolved.method()).newCall(resolved.attempt(), null);
        Duration age = Duration.between(since, Instant.now());
        Decision proposed =
                traces.inSpan(stored, call, () -> call.replay(before.attempts(), before.replays(), stored.key(), age));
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
