package dev.transientretry;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One finished run of the work.
 *
 * @param number its place in the call, from 1
 * @param elapsed the time from the start of the call to the end of this attempt
 * @param result what the work returned, if it did
 * @param failure what the work threw, if it did
 * @param fault the classifier's reading of the failure or the rejected result; null on success
 */
public record Attempt(
        int number,
        Duration elapsed,
        @Nullable Object result,
        @Nullable Throwable failure,
        @Nullable Fault fault) {

    /** Whether the work threw, or returned a result that the policy rejects. */
    public boolean failed() {
        return failure != null || fault != null;
    }

    /** The classes of the failure and its root cause, and the HTTP status. It holds no message, so it is safe to log and to show. */
    public String summary() {
        String what = failure != null ? classes(failure) : failed() ? "rejected result" : "result";
        return fault != null && fault.status() != 0 ? what + " (HTTP " + fault.status() + ")" : what;
    }

    private static String classes(Throwable failure) {
        List<Throwable> chain = Engine.causes(failure);
        return failure.getClass().getName()
                + (chain.size() == 1
                        ? ""
                        : " from " + chain.get(chain.size() - 1).getClass().getName());
    }
}
