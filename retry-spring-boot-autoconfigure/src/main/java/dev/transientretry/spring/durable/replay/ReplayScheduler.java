package dev.transientretry.spring.durable.replay;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.logging.LogLevel;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import dev.transientretry.spring.config.StoreProperties;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.CleanThreads;
import dev.transientretry.spring.durable.store.Storage;
import dev.transientretry.spring.durable.store.StoreLog;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.context.SmartLifecycle;

/**
 * Runs db-scheduler while the context runs and the table is open. The scheduler is no bean, so that an application's own
 * is left alone.
 */
public final class ReplayScheduler implements SmartLifecycle {

    /** db-scheduler looks for lost calls every two heartbeats, and takes those that have missed four. */
    private static final int MISSED_HEARTBEATS = 4;

    private static final int HEARTBEATS_TO_TAKEOVER = MISSED_HEARTBEATS + 2;

    private final Storage storage;
    private final Replayer replayer;
    private final StoreLog log;
    private final Lock changes = new ReentrantLock();
    private volatile boolean running;
    private volatile boolean closing;
    private volatile List<Scheduler> schedulers = List.of();

    public ReplayScheduler(Storage storage, Replayer replayer, StoreLog log) {
        this.storage = storage;
        this.replayer = replayer;
        this.log = log;
    }

    @Override
    public void start() {
        running = true;
        closing = false;
        // A reload can bring the first durable policy.
        storage.whenOpened(this::startIfOpen);
        startIfOpen();
    }

    /** Takes no more calls. The context's other listeners may already be taking apart what the calls need. */
    public void beginClosing() {
        closing = true;
        schedulers.forEach(Scheduler::pause);
    }

    @Override
    public void stop() {
        changes.lock();
        try {
            running = false;
            beginClosing();
            // Side by side, since each waits for its own replays.
            List<Thread> stopping = schedulers.stream()
                    .map(each -> CleanThreads.named("stop").newThread(each::stop))
                    .toList();
            stopping.forEach(Thread::start);
            storage.shutdownTime().spend(end -> stopping.forEach(thread -> join(thread, end)));
            schedulers = List.of();
        } finally {
            changes.unlock();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    private void startIfOpen() {
        changes.lock();
        try {
            CallTable table = storage.tableIfOpen();
            if (running && schedulers.isEmpty() && table != null) {
                schedulers = List.of(main(table, storage.settings()), spare(table, storage.settings()));
                schedulers.forEach(Scheduler::start);
            }
        } finally {
            changes.unlock();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The scheduler ends the counting as it stops its executor.
    private Scheduler main(CallTable table, StoreProperties settings) {
        // One thread each for heartbeats, lost calls and counting, so that none delays another.
        ScheduledExecutorService housekeeper = Executors.newScheduledThreadPool(3, CleanThreads.named("housekeeper"));
        Scheduler scheduler = Polling.on(
                        builder(table), pool("replay", settings.threads()), table.dialect(), () -> wanted(table))
                .housekeeperExecutor(housekeeper)
                .missedHeartbeatsLimit(MISSED_HEARTBEATS)
                .build();
        long interval = settings.countInterval().toMillis();
        housekeeper.scheduleWithFixedDelay(() -> recount(table), interval, interval, TimeUnit.MILLISECONDS);
        return scheduler;
    }

    /** One more thread, without which a policy's slow or hung backlog would hold up every other policy's calls. */
    private Scheduler spare(CallTable table, StoreProperties settings) {
        return Polling.on(
                        builder(table),
                        pool("replay-spare", 1),
                        table.dialect(),
                        () -> wanted(table)
                                + Polling.ofPolicies(storage.backlog().crowdedOut(settings.threads())))
                .housekeeperExecutor(
                        Executors.newSingleThreadScheduledExecutor(CleanThreads.named("housekeeper-spare")))
                // Lost calls are left to the main scheduler.
                .missedHeartbeatsLimit(100_000)
                .build();
    }

    private SchedulerBuilder builder(CallTable table) {
        StoreProperties settings = storage.settings();
        return Scheduler.create(table.database().connections(), replayer.task(() -> closing))
                .tableName(settings.table())
                // The default name needs a look-up of the host, which can hang or fail.
                .schedulerName(new SchedulerName.Fixed(ProcessHandle.current().pid() + "-" + UUID.randomUUID()))
                .serializer(new Verbatim())
                .dueExecutor(Executors.newSingleThreadExecutor(CleanThreads.named("poll")))
                .pollingInterval(settings.pollInterval())
                .heartbeatInterval(settings.takeoverTime().dividedBy(HEARTBEATS_TO_TAKEOVER))
                // The last tenth is for the replays that are then interrupted to be written back.
                .shutdownMaxWait(settings.shutdownTimeout().multipliedBy(9).dividedBy(10))
                .failureLogging(LogLevel.DEBUG, true);
    }

    private void recount(CallTable table) {
        try {
            table.disown(Instant.now().minus(storage.settings().unclaimedTime()));
            storage.backlog().recount(table);
        } catch (RuntimeException failure) {
            log.warn("The stored calls could not be counted", StoreLog.summary(failure), failure);
        }
    }

    private static ThreadPoolExecutor pool(String job, int size) {
        return new ThreadPoolExecutor(
                size, size, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), CleanThreads.named(job));
    }

    private String wanted(CallTable table) {
        return table.ownRows() + replayer.held().condition();
    }

    private static void join(Thread thread, long deadline) {
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    /** Hands the bytes over as they are, so that db-scheduler never fails on a record, nor deserializes one. */
    private static final class Verbatim implements Serializer {

        @Override
        public byte[] serialize(Object data) {
            return (byte[]) data;
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] data) {
            return type.cast(data);
        }
    }
}
