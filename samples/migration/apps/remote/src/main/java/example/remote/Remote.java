package example.remote;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A dependency that throws what it is told to, in turn, and then answers. It notes when it was asked. */
public final class Remote {

    /** What a busy machine may add to a wait. */
    private static final long LEEWAY_MILLIS = 400;

    private final List<Exception> failures;
    private final List<Long> times = new ArrayList<>();

    public Remote(Exception... failures) {
        this.failures = List.of(failures);
    }

    public static Remote thatAlwaysThrows(Exception failure) {
        return new Remote(IntStream.range(0, 99).mapToObj(i -> failure).toArray(Exception[]::new));
    }

    public String ask() throws Exception {
        times.add(System.nanoTime());
        if (times.size() <= failures.size()) {
            throw failures.get(times.size() - 1);
        }
        return "answer";
    }

    /** Fails unless it was asked once, and once more after each of these waits. */
    public void checkWaits(long... millis) {
        List<Long> waits = IntStream.range(1, times.size())
                .mapToObj(i -> Math.round((times.get(i) - times.get(i - 1)) / 1e6))
                .toList();
        if (waits.size() != millis.length
                || IntStream.range(0, millis.length)
                        .anyMatch(i -> waits.get(i) < millis[i] - 1 || waits.get(i) > millis[i] + LEEWAY_MILLIS)) {
            throw new AssertionError("The waits were " + waits);
        }
    }
}
