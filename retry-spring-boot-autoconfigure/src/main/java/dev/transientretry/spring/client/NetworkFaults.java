package dev.transientretry.spring.client;

import dev.transientretry.Fault;

/** The faults of a connection to anything but a database, for a reader to answer with. */
public final class NetworkFaults {

    /** The operation never left. */
    public static final Fault NOT_SENT = Fault.of(Fault.Kind.NOT_EXECUTED, Fault.Origin.CONNECTION);

    /** It may have arrived, and no answer came. */
    public static final Fault LOST = Fault.of(Fault.Kind.MAYBE_EXECUTED, Fault.Origin.CONNECTION);

    /** The server turned it down for now. */
    public static final Fault BUSY = Fault.of(Fault.Kind.NOT_EXECUTED, Fault.Origin.RESPONSE);

    /** The server failed at it, and may have done it. */
    public static final Fault FAILED = Fault.of(Fault.Kind.MAYBE_EXECUTED, Fault.Origin.RESPONSE);

    /** The server turned it down, and would again. */
    public static final Fault REFUSED = Fault.of(Fault.Kind.PERMANENT, Fault.Origin.RESPONSE);

    private NetworkFaults() {}
}
