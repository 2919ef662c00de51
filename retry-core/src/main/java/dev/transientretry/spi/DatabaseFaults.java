package dev.transientretry.spi;

import dev.transientretry.Fault;

/** The faults of a database, for a {@link FaultReader} to answer with. */
public final class DatabaseFaults {

    /** The database undid the statement or the transaction. */
    public static final Fault ROLLED_BACK = Fault.of(Fault.Kind.NOT_EXECUTED, Fault.Origin.DATABASE);

    /** No connection could be had. */
    public static final Fault NOT_CONNECTED = Fault.of(Fault.Kind.NOT_EXECUTED, Fault.Origin.DATABASE_CONNECTION);

    /** The connection broke under work that leaves nothing behind, or that is not known to be a write. */
    public static final Fault BROKEN = Fault.of(Fault.Kind.MAYBE_EXECUTED, Fault.Origin.DATABASE_CONNECTION);

    /** The connection broke, and nothing says what became of the statement. */
    public static final Fault LOST = BROKEN.withEffect("a database write or COMMIT of unknown outcome");

    /** The database refused, and would again. */
    public static final Fault PERMANENT = Fault.of(Fault.Kind.PERMANENT, Fault.Origin.DATABASE);

    private DatabaseFaults() {}
}
