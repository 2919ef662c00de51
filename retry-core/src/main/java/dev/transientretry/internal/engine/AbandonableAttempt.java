package dev.transientretry.internal.engine;

import dev.transientretry.internal.fault.Results;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A blocking attempt that runs on a worker's thread, so that its caller can stop waiting for it. */
final class AbandonableAttempt extends Abortable {

    private final Call call;
    private final CallerContext context;
    private final CompletableFuture<AttemptResult> answer = new CompletableFuture<>();

    AbandonableAttempt(Call call) {
        super(call.scope());
        this.call = call;
        this.context = call.plan.site.runtime.captureContext();
    }

    AttemptResult run() {
        if (call.policy().hedge() == null) {
            start(this);
        } else {
            Race.run(call, this, this::start, this::start);
        }
        try {
            return answer.get(call.time.leftOfAttempt(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException late) {
            return abandon(call.timeout());
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            return abandon(new CancellationException("The caller was interrupted"));
        }
    }

    @Override
    public boolean isOpen() {
        return !answer.isDone();
    }

    @Override
    public void complete(@Nullable Object result, @Nullable Throwable failure) {
        if (!answer.complete(new AttemptResult(result, failure))) {
            Results.discard(result);
        }
    }

    private void start(RunningAttempt running) {
        Runnable attempt = () -> {
            AttemptResult result = AttemptRunner.invoke(call, scope());
            running.complete(result.value(), result.failure());
        };
        FutureTask<@Nullable Void> work = new FutureTask<>(() -> context.run(attempt), null);
        running.onAbort(() -> work.cancel(true));
        try {
            call.plan.site.runtime.workers.execute(work);
        } catch (RejectedExecutionException refused) {
            running.complete(null, refused);
        }
    }

    private AttemptResult abandon(Throwable reason) {
        complete(null, reason);
        stopWork();
        return answer.join();
    }
}
