package dev.transientretry.internal.fault;

import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.spi.Checkpoint;
import dev.transientretry.spi.Library;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The supported libraries that are on the class path, so that a hand-built policy knows as much as a configured one. */
public final class Libraries {

    private static final List<Library> PRESENT =
            Library.all().stream().filter(Library::isPresent).toList();
    private static final List<CallerTransaction.Finder> FINDERS = each(Library::transactionFinder);

    private static final List<Supplier<List<Checkpoint>>> CHECKPOINTS = each(Library::checkpoints);

    private Libraries() {}

    /** Whether any library takes checkpoints. It is a constant, so that an application with none pays nothing. */
    public static boolean haveCheckpoints() {
        return !CHECKPOINTS.isEmpty();
    }

    /** Takes checkpoints of the state on this thread that attempts would share. */
    public static List<Checkpoint> checkpoints() {
        List<Checkpoint> all = List.of();
        for (int i = 0; i < CHECKPOINTS.size(); i++) {
            List<Checkpoint> more = CHECKPOINTS.get(i).get();
            all = all.isEmpty()
                    ? more
                    : Stream.concat(all.stream(), more.stream()).toList();
        }
        return all;
    }

    /** The state of the transaction in a subscriber's Reactor context or, for null, on this thread. */
    public static CallerTransaction callerTransaction(@Nullable Object subscriberContext) {
        CallerTransaction state = CallerTransaction.NONE;
        for (int i = 0; state == CallerTransaction.NONE && i < FINDERS.size(); i++) {
            state = FINDERS.get(i).find(subscriberContext);
        }
        return state;
    }

    /** See {@link CallerTransaction.Finder#whenUnseenWritesAreUndone}. */
    public static void whenUnseenWritesAreUndone(Runnable news) {
        FINDERS.forEach(finder -> finder.whenUnseenWritesAreUndone(news));
    }

    static <T> List<T> each(Function<Library, @Nullable T> part) {
        return PRESENT.stream().map(part).filter(Objects::nonNull).toList();
    }
}
