package dev.transientretry.spring.reactor;

import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryContext;
import dev.transientretry.Task;
import dev.transientretry.internal.engine.AsyncDriver;
import dev.transientretry.internal.engine.Call;
import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.internal.engine.RunningAttempt;
import dev.transientretry.internal.fault.Libraries;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.spring.client.InAttempt;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One subscriber's call. The call ends with the first item, or with the end of a source that has none; from then on
 * the source that answered is only passed through, so no item can arrive twice.
 */
final class RetrySubscription extends AsyncDriver implements Subscription {

    private final CoreSubscriber<Object> downstream;
    private final boolean many;

    /** All demand so far. No item has used any of it while sources still change, so each new one gets all of it. */
    private long requested;

    /** The latest source. Those that race it are linked behind it. */
    private volatile @Nullable Source upstream;

    private RetrySubscription(Call call, CallerContext caller, CoreSubscriber<Object> downstream, boolean many) {
        super(call, caller);
        this.downstream = downstream;
        this.many = many;
    }

    @SuppressWarnings("unchecked")
    static void subscribe(
            RetrySite site, Task<?, ?> task, CallerContext caller, CoreSubscriber<?> subscriber, boolean many) {
        Context context = subscriber.currentContext();
        Call call = site.newCall(task, InAttempt.of(context));
        call.findTransactionWith(() -> Libraries.callerTransaction(context));
        CallerContext both = context.isEmpty() ? caller : caller.overlaidWith(context);
        RetrySubscription subscription = new RetrySubscription(call, both, (CoreSubscriber<Object>) subscriber, many);
        subscriber.onSubscribe(subscription);
        if (!subscription.isCancelled()) {
            // The first attempt is on the subscriber's own thread, whose state it would have had without us.
            Runnable leave = both.enter();
            try {
                subscription.start();
            } finally {
                leave.run();
            }
        }
    }

    @Override
    public void request(long count) {
        if (Operators.validate(count)) {
            Source latest;
            synchronized (this) {
                requested = Operators.addCap(requested, count);
                latest = upstream;
            }
            for (Source each = latest; each != null; each = each.rival) {
                requireNonNull(each.subscription).request(count);
            }
        }
    }

    @Override
    protected void onCancel() {
        Source latest;
        synchronized (this) {
            latest = upstream;
        }
        for (Source each = latest; each != null; each = each.rival) {
            requireNonNull(each.subscription).cancel();
        }
    }

    @Override
    protected void follow(Object publisher, RunningAttempt running) {
        Source source = new Source(running, downstream.currentContext().put(RetryContext.class, running.scope()));
        source.subscribingThread = Thread.currentThread();
        source.scopeOfThread = CurrentAttempt.bind(running.scope());
        try {
            ((Publisher<?>) publisher).subscribe(source);
        } finally {
            source.subscribingThread = null;
            CurrentAttempt.bind(source.scopeOfThread);
        }
    }

    @Override
    protected void deliver(@Nullable Object result, @Nullable Throwable failure) {
        Source source = upstream;
        while (source != null && !Thread.currentThread().equals(source.offeringThread)) {
            source = source.rival;
        }
        if (failure != null) {
            downstream.onError(failure);
        } else if (result == null) {
            downstream.onComplete();
        } else if (source != null) {
            source.passing = true;
            downstream.onNext(result);
        } else {
            // A rejected item whose wait was cut short. What its Flux had after it is gone, which must not look like an
            // end.
            downstream.onNext(result);
            if (many) {
                downstream.onError(new CancellationException("The retry was called off after the first item"));
            } else {
                downstream.onComplete();
            }
        }
    }

    @Override
    protected void deliverFallback(Object publisher) {
        Source source = new Source(null, downstream.currentContext());
        source.passing = true;
        ((Publisher<?>) publisher).subscribe(source);
    }

    /** Listens to one attempt's publisher, or to the fallback's. */
    private final class Source implements CoreSubscriber<Object> {

        private final @Nullable RunningAttempt running;
        private final Context context;
        private @Nullable Subscription subscription;
        private @Nullable Thread subscribingThread;
        private @Nullable AttemptScope scopeOfThread;
        private @Nullable Source rival;

        /** The thread on which its first item is being judged, for as long as that takes. */
        private @Nullable Thread offeringThread;

        private boolean reported;
        private boolean passing;

        Source(@Nullable RunningAttempt running, Context context) {
            this.running = running;
            this.context = context;
        }

        @Override
        public Context currentContext() {
            return context;
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            this.subscription = subscription;
            long demand = 0;
            boolean wanted;
            synchronized (RetrySubscription.this) {
                wanted = !isCancelled() && (running == null || running.isOpen());
                if (wanted) {
                    Source before = upstream;
                    rival = before != null
                                    && before.running != null
                                    && running != null
                                    && before.running.scope().equals(running.scope())
                            ? before
                            : null;
                    upstream = this;
                    demand = requested;
                }
            }
            if (!wanted) {
                subscription.cancel();
                return;
            }
            if (running != null) {
                running.onAbort(subscription::cancel);
            }
            if (demand > 0) {
                subscription.request(demand);
            }
        }

        @Override
        public void onNext(Object item) {
            if (passing) {
                downstream.onNext(item);
                return;
            }
            if (reported || running == null || !running.isOpen()) {
                Results.discard(item);
                Operators.onDiscard(item, context);
                return;
            }
            offeringThread = Thread.currentThread();

            report(item, null);
            offeringThread = null;
            if (!passing && many) {
                requireNonNull(subscription).cancel();
            }
        }

        @Override
        public void onError(Throwable failure) {
            if (passing) {
                downstream.onError(failure);
            } else {
                report(null, failure);
            }
        }

        @Override
        public void onComplete() {
            if (passing) {
                downstream.onComplete();
            } else {
                report(null, null);
            }
        }

        private void report(@Nullable Object item, @Nullable Throwable failure) {
            if (!reported) {
                reported = true;
                if (Thread.currentThread().equals(subscribingThread)) {
                    // The source answered while being subscribed to, and what runs from here on is not in the attempt.
                    CurrentAttempt.bind(scopeOfThread);
                }
                requireNonNull(running).complete(item, failure);
            }
        }
    }
}
