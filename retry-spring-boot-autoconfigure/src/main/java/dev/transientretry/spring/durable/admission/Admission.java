package dev.transientretry.spring.durable.admission;

import dev.transientretry.spi.Effect;
import dev.transientretry.spring.config.PolicyProperties.Durable;
import dev.transientretry.spring.config.PolicyProperties.WhenFull;
import dev.transientretry.spring.durable.admission.JoinedTransaction.Ending;
import dev.transientretry.spring.durable.format.UnfitException;
import dev.transientretry.spring.durable.store.Backlog;
import dev.transientretry.spring.durable.store.CallTable;
import dev.transientretry.spring.durable.store.CallTable.Row;
import dev.transientretry.spring.durable.store.Storage;
import dev.transientretry.spring.durable.store.StoreLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;

/** Writes one new call to the table, within its policy's bound and in its caller's transaction if there is one. */
final class Admission {

    private final CallTable table;
    private final Backlog.Tally tally;
    private final StoreLog log;
    private final Row row;
    private final Durable limits;
    private boolean reserved;
    private boolean dropped;

    Admission(Storage storage, StoreLog log, Row row, Durable limits) {
        this.table = storage.table();
        this.tally = storage.backlog().of(row.call().policy());
        this.log = log;
        this.row = row;
        this.limits = limits;
    }

    /** Returns once the row has been committed, or is part of the caller's transaction; throws otherwise. */
    void run() {
        JoinedTransaction transaction = JoinedTransaction.on(table.database());
        reserved = tally.reserve(limits.maxStored());
        // Only a call that waits makes room, and only for another that will.
        if (!reserved
                && (limits.whenFull() == WhenFull.REJECT
                        || row.deadReason() != null
                        || tally.dead() >= limits.maxStored())) {
            throw new UnfitException("its policy already has " + limits.maxStored()
                    + " stored calls (durable.max-stored), " + tally.dead() + " of them dead letters");
        }
        // Run again, the attempt around this call would store it a second time, under another key.
        Effect.Transaction stored = new Effect.Transaction();
        try {
            stored.add(Effect.begin("a call that was stored for later"));
            dropped = transaction != null
                    ? transaction.run(this::write)
                    : reserved
                            ? table.database().run(this::write)
                            : table.database().atomically(this::write);
        } catch (RuntimeException failure) {
            settle(false);
            throw failure;
        }
        if (transaction == null) {
            settle(true);
            table.flush();
        } else {
            transaction.whenEnded(ending -> {
                if (ending == Ending.ROLLED_BACK) {
                    // A commit of unknown outcome is evidence of its own.
                    stored.rolledBack();
                }
                follow(transaction, ending);
            });
        }
    }

    /** Says whether an older call had to go. */
    private boolean write(Connection connection) throws SQLException {
        boolean madeRoom =
                !reserved && table.removeOldest(connection, row.call().policy());
        table.insert(connection, row);
        return madeRoom;
    }

    private void follow(JoinedTransaction transaction, Ending ending) {
        try {
            if (ending == Ending.PERHAPS_TOO_LATE && table.data(row.id()).isEmpty()) {
                // The row would be rolled back as the pool takes the connection. Until then it holds its id.
                Row copy = row.withId(UUID.randomUUID().toString());
                table.database().run(connection -> {
                    table.insert(connection, copy);
                    return true;
                });
                transaction.run(connection -> table.remove(connection, row.id()));
            }
            if (ending != Ending.ROLLED_BACK) {
                table.flush();
            }
        } finally {
            settle(ending != Ending.ROLLED_BACK);
        }
    }

    private void settle(boolean committed) {
        int added = committed && !dropped ? 1 : 0;
        tally.settle(reserved, row.deadReason() == null ? added : 0, row.deadReason() == null ? 0 : added);
        if (committed && dropped) {
            tally.countDrop();
            log.warn(
                    "The oldest stored call of policy " + row.call().policy() + " was dropped",
                    "it has " + limits.maxStored() + " (durable.max-stored), and when-full is drop-oldest",
                    null);
        }
    }
}
