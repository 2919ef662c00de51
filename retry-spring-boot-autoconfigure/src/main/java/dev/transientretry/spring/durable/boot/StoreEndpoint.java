package dev.transientretry.spring.durable.boot;

import dev.transientretry.spring.durable.StoredCall;
import dev.transientretry.spring.durable.StoredCall.State;
import dev.transientretry.spring.durable.StoredCalls;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** Lists, replays and deletes stored calls and dead letters. It shows no arguments and no exception messages. */
@Endpoint(id = "transientretrystore", defaultAccess = Access.READ_ONLY)
public final class StoreEndpoint {

    private static final int USUAL_PAGE = 50;

    /** The numbers of calls, by policy. */
    public record Summary(Map<String, StoredCalls.Counts> policies) implements OperationResponseBody {}

    /** A page of calls, and the {@code after} of the next if there is one. */
    public record Listing(List<StoredCall> calls, @Nullable String next) implements OperationResponseBody {}

    /** One call. */
    public record Single(StoredCall call) implements OperationResponseBody {}

    /** How many calls were replayed or deleted. */
    public record Changed(int count) implements OperationResponseBody {}

    private final StoredCalls calls;

    StoreEndpoint(StoredCalls calls) {
        this.calls = calls;
    }

    /** Counts the calls. */
    @ReadOperation
    public Summary summary() {
        return new Summary(calls.counts());
    }

    /** Lists the calls in a state, the oldest first. */
    @ReadOperation
    public Listing list(
            @Selector String state, @Nullable String policy, @Nullable String after, @Nullable Integer limit) {
        try {
            StoredCalls.Page page = calls.list(state(state), policy, after, limit == null ? USUAL_PAGE : limit);
            return new Listing(page.calls(), page.next());
        } catch (IllegalArgumentException refused) {
            throw badRequest(String.valueOf(refused.getMessage()));
        }
    }

    /** Shows one call. */
    @ReadOperation
    public @Nullable Single find(@Selector String state, @Selector String id) {
        return calls.find(state(state), id).map(Single::new).orElse(null);
    }

    /** Makes all of a policy's calls in a state due now. */
    @WriteOperation
    public Changed replayAll(@Selector String state, String policy) {
        return new Changed(calls.replayAll(state(state), policy));
    }

    /** Makes one call due now. */
    @WriteOperation
    public Changed replay(@Selector String state, @Selector String id) {
        return new Changed(calls.replay(state(state), id) ? 1 : 0);
    }

    /** Deletes all of a policy's calls in a state. */
    @DeleteOperation
    public Changed deleteAll(@Selector String state, String policy) {
        return new Changed(calls.deleteAll(state(state), policy));
    }

    /** Deletes one call. */
    @DeleteOperation
    public Changed delete(@Selector String state, @Selector String id) {
        return new Changed(calls.delete(state(state), id) ? 1 : 0);
    }

    private static State state(String name) {
        return switch (name) {
            case "stored" -> State.STORED;
            case "dead" -> State.DEAD;
            default -> throw badRequest("the state must be stored or dead");
        };
    }

    private static RuntimeException badRequest(String reason) {
        return new InvalidEndpointRequestException(reason, reason);
    }
}
