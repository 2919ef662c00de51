package dev.transientretry.spring.durable.admission;

import dev.transientretry.Attempt;
import dev.transientretry.internal.engine.Call;
import dev.transientretry.internal.engine.Decision;
import dev.transientretry.spring.aop.AnnotatedMethod;
import dev.transientretry.spring.aop.CallStore;
import dev.transientretry.spring.aop.RetriedMethod;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.config.PolicyProperties.Durable;
import dev.transientretry.spring.durable.format.ArgumentCodec;
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.durable.format.CallRecord.Progress;
import dev.transientretry.spring.durable.format.Codecs;
import dev.transientretry.spring.durable.format.UnfitException;
import dev.transientretry.spring.durable.replay.Pacing;
import dev.transientretry.spring.durable.replay.ReplayTracing;
import dev.transientretry.spring.durable.replay.Replayer;
import dev.transientretry.spring.durable.replay.Resolver;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.Storage;
import dev.transientretry.spring.durable.store.StoreLog;
import dev.transientretry.spring.mistakes.Mistakes;
import java.time.Instant;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Stores the calls that give up. */
public final class DurableStore implements CallStore {

    private final DurableChecks checks;
    private final Storage storage;
    private final Codecs codecs;
    private final BeanNames names;
    private final Pacing pacing;
    private final ReplayTracing traces;
    private final CallsInFlight inFlight;
    private final StoreLog log;

    public DurableStore(
            ConfigurableListableBeanFactory beans,
            Storage storage,
            Codecs codecs,
            Pacing pacing,
            ReplayTracing traces,
            CallsInFlight inFlight,
            StoreLog log) {
        this.checks = new DurableChecks(beans, storage, codecs);
        this.storage = storage;
        this.codecs = codecs;
        this.names = new BeanNames(beans);
        this.pacing = pacing;
        this.traces = traces;
        this.inFlight = inFlight;
        this.log = log;
    }

    @Override
    public void check(AnnotatedMethod method, EffectivePolicy policy, Mistakes mistakes) {
        checks.check(method, policy, mistakes);
    }

    @Override
    public Predicate<Call> prepare(RetriedMethod method, Object target, @Nullable Object[] arguments) {
        Durable limits = method.configured().effective().durable();
        Predicate<Call> store;
        try {
            String captured = codecs.of(method).write(arguments);
            store = call -> store(method, target, captured, limits, call);
        } catch (UnfitException unfit) {
            // The call may well succeed, so it is made. The warning comes now, and not first in an outage.
            log.warn("A call of " + method.annotated().name() + " is not durable", StoreLog.summary(unfit), unfit);
            store = call -> refuse(method, unfit);
        }
        inFlight.enter();
        return store;
    }

    @Override
    public void finished() {
        inFlight.leave();
    }

    private boolean store(RetriedMethod method, Object target, String arguments, Durable limits, Call call) {
        // A shutdown may have interrupted the thread. A pool would then refuse it a connection, and H2 close its file.
        boolean interrupted = Thread.interrupted();
        try {
            new Admission(storage, log, row(method, target, arguments, call), limits).run();
            return true;
        } catch (RuntimeException failure) {
            return refuse(method, failure);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private CallTable.Row row(RetriedMethod method, Object target, String arguments, Call call) {
        ArgumentCodec codec = codecs.of(method);

        Instant now = Instant.now();
        Attempt last = call.lastAttempt();
        String key = call.idempotencyKey();

        CallRecord stored = new CallRecord(
                call.policy().name(),
                Resolver.address(names.of(target, method.annotated().owner()), method, codec),
                arguments,
                key,
                traces.capture(),
                new Progress(call.attempts(), 0, now, last.summary()));
        Decision next = pacing.first(method, last);
        if (!next.goesOn()) {
            Replayer.warnOfDeadLetter(log, key, stored.asDeadLetter(last.summary()), next.reason(), null);
            return new CallTable.Row(key, stored.asDeadLetter(last.summary()), now, now, next.reason());
        }
        return new CallTable.Row(key, stored, now, now.plusNanos(next.waitNanos()), null);
    }

    private boolean refuse(RetriedMethod method, RuntimeException why) {
        log.warn("A call of " + method.annotated().name() + " was not stored, and fails", StoreLog.summary(why), why);
        return false;
    }
}
