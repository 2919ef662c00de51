package dev.transientretry.spring.durable.store;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.durable.StoredCall;
import dev.transientretry.spring.durable.StoredCall.State;
import dev.transientretry.spring.durable.StoredCalls;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads and changes stored calls in their table. */
public final class CallsInTable implements StoredCalls {

    private final Storage storage;

    public CallsInTable(Storage storage) {
        this.storage = storage;
    }

    @Override
    public Map<String, Counts> counts() {
        return ask(CallTable::counts, Map.of());
    }

    @Override
    public Page list(State state, @Nullable String policy, @Nullable String after, int limit) {
        Assert.isTrue(limit >= 1 && limit <= MOST_PER_PAGE, "limit must be from 1 to " + MOST_PER_PAGE);
        CallTable.Cursor cursor = after == null ? null : CallTable.Cursor.parse(after);
        List<StoredCall> calls =
                ask(table -> table.list(new CallTable.Selection(state, policy, null), cursor, limit + 1), List.of());
        return calls.size() <= limit
                ? new Page(calls, null)
                : new Page(List.copyOf(calls.subList(0, limit)), CallTable.Cursor.after(calls.get(limit - 1)));
    }

    @Override
    public Optional<StoredCall> find(State state, String id) {
        return ask(table -> table.list(one(state, id), null, 1).stream().findFirst(), Optional.empty());
    }

    @Override
    public Optional<String> payload(String id) {
        return ask(table -> table.data(id).map(data -> new String(data, StandardCharsets.UTF_8)), Optional.empty());
    }

    @Override
    public boolean replay(State state, String id) {
        return change(table -> table.makeDue(one(state, id))) > 0;
    }

    @Override
    public int replayAll(State state, String policy) {
        return change(table -> table.makeDue(all(state, policy)));
    }

    @Override
    public boolean delete(State state, String id) {
        return change(table -> table.delete(one(state, id))) > 0;
    }

    @Override
    public int deleteAll(State state, String policy) {
        return change(table -> table.delete(all(state, policy)));
    }

    private int change(Function<CallTable, Integer> change) {
        return ask(
                table -> {
                    int changed = change.apply(table);
                    if (changed > 0) {
                        storage.backlog().recount(table);
                    }
                    return changed;
                },
                0);
    }

    private <T> T ask(Function<CallTable, T> question, T ifUnused) {
        CallTable table = storage.tableIfOpen();
        return table == null ? ifUnused : question.apply(table);
    }

    private static CallTable.Selection one(State state, String id) {
        return new CallTable.Selection(state, null, requireNonNull(id, "id"));
    }

    private static CallTable.Selection all(State state, String policy) {
        return new CallTable.Selection(state, requireNonNull(policy, "policy"), null);
    }
}
