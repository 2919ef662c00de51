package dev.transientretry.benchmarks;

import static dev.transientretry.benchmarks.World.SECOND;

import dev.transientretry.Budget;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the real library, in simulated time, against a server that serves 1,000 requests a second from a queue and gets
 * 800. From second 10 to 15 the server stalls. A caller stops waiting after one second, but its request stays queued.
 */
public final class Overload {

    static final int SECONDS = 80;
    static final int CALLS_PER_SECOND = 800;

    private static final long SERVICE_TIME = SECOND / 1000;
    private static final long STALL_FROM = 10 * SECOND;
    private static final long STALL_TO = 15 * SECOND;

    private final World world = new World();
    private final TimeoutException timeout = new TimeoutException();
    private final int[] useful = new int[2 * SECONDS];

    private long serverFreeAt;

    private Overload() {}

    public static void main(String[] args) throws IOException {
        Path plot = Path.of("docs/images/overload.svg");
        Files.writeString(plot, plot(usefulAnswersPerSecond(Budget.DEFAULT), usefulAnswersPerSecond(null)));
        System.out.println("Wrote " + plot);
    }

    /** The answers in each second that somebody was still waiting for. */
    static int[] usefulAnswersPerSecond(@Nullable Budget budget) {
        Overload server = new Overload();
        Retrier retrier = server.world.retrier(RetryPolicy.builder().budget(budget));
        server.world.run(CALLS_PER_SECOND, SECONDS, () -> {
            CompletableFuture<String> unused = retrier.callAsync(server::request);
        });
        return Arrays.copyOf(server.useful, SECONDS);
    }

    private CompletableFuture<String> request() {
        long now = world.nanoTime();
        long begins = Math.max(now, serverFreeAt);
        serverFreeAt = (begins >= STALL_FROM && begins < STALL_TO ? STALL_TO : begins) + SERVICE_TIME;
        CompletableFuture<String> answer = new CompletableFuture<>();
        if (serverFreeAt - now <= SECOND) {
            world.after(serverFreeAt - now, () -> {
                useful[(int) (world.nanoTime() / SECOND)]++;
                answer.complete("ok");
            });
        } else {
            world.after(SECOND, () -> answer.completeExceptionally(timeout));
        }
        return answer;
    }

    private static String plot(int[] with, int[] without) {
        String ticks = IntStream.rangeClosed(0, 4)
                .mapToObj(i ->
                        "<path d='M60 %d H700' stroke='#ddd'/><text x='52' y='%d' text-anchor='end'>%d</text><text x='%d' y='310' text-anchor='middle'>%d s</text>"
                                .formatted(290 - i * 60, 294 - i * 60, i * 250, 60 + i * 160, i * SECONDS / 4))
                .collect(Collectors.joining("\n"));
        return """
                <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 730 325' font-family='sans-serif' font-size='13'>
                <rect width='730' height='325' fill='white'/>
                <text x='60' y='26' font-size='15' font-weight='bold'>Useful answers per second, at 800 calls per second</text>
                <rect x='140' y='50' width='40' height='240' fill='#eee'/><text x='160' y='66' text-anchor='middle'>stall</text>
                %s
                <polyline points='%s' fill='none' stroke='#c2410c' stroke-width='4'/>
                <polyline points='%s' fill='none' stroke='#1d4ed8' stroke-width='2'/>
                <text x='698' y='120' text-anchor='end' fill='#1d4ed8'>with the budget</text>
                <text x='698' y='278' text-anchor='end' fill='#c2410c'>without it</text>
                </svg>
                """.formatted(ticks, points(without), points(with));
    }

    private static String points(int[] perSecond) {
        return IntStream.range(0, SECONDS)
                .mapToObj(second -> (64 + second * 8) + "," + (290 - perSecond[second] * 240 / 1000))
                .collect(Collectors.joining(" "));
    }
}
