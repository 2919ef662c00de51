package dev.transientretry.spring.durable;

import dev.transientretry.spring.durable.StoredCall.State;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * The stored calls and dead letters of all nodes. Inject it as a bean. Each method reads or changes the database at
 * once, outside any transaction of the caller, and throws {@link DataAccessException} if it cannot. In an application
 * with no durable policy it is always empty. Thread-safe.
 */
public interface StoredCalls {

    /** The largest page. */
    int MOST_PER_PAGE = 200;

    /**
     * Some calls, the oldest first.
     *
     * @param next the {@code after} of the next page; null on the last
     */
    record Page(List<StoredCall> calls, @Nullable String next) {}

    /** The numbers of one policy's calls. */
    record Counts(long stored, long dead) {}

    /** The numbers of calls, for each policy that has any. */
    Map<String, Counts> counts();

    /**
     * One page of calls. Calls that come and go between pages do not make others repeat or go missing.
     *
     * @param policy null for all policies
     * @param after {@link Page#next} of the page before; null for the first
     * @param limit from 1 to {@value #MOST_PER_PAGE}
     * @throws IllegalArgumentException if {@code after} or {@code limit} is not such a value
     */
    Page list(State state, @Nullable String policy, @Nullable String after, int limit);

    /** The call with this id, if it is in this state. */
    Optional<StoredCall> find(State state, String id);

    /** The call's whole record as JSON. Unlike all else here, it holds the arguments. */
    Optional<String> payload(String id);

    /**
     * Makes a call due now. A dead letter becomes a stored call again, with its idempotency key and a fresh schedule.
     *
     * @return false if there is no such call in this state, or it is running
     */
    boolean replay(State state, String id);

    /** As {@link #replay}, for all of a policy's calls in this state. Returns their number. */
    int replayAll(State state, String policy);

    /**
     * Deletes a call for good.
     *
     * @return false if there is no such call in this state, or it is running
     */
    boolean delete(State state, String id);

    /** As {@link #delete}, for all of a policy's calls in this state. Returns their number. */
    int deleteAll(State state, String policy);
}
