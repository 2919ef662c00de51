package dev.transientretry.spring.client.mongo;

import com.mongodb.MongoConnectionPoolClearedException;
import com.mongodb.MongoException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoSocketOpenException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.MongoWriteConcernException;
import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spi.FaultReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the labels and codes of MongoDB's errors. */
final class MongoReader implements FaultReader {

    private static final Fault INTERRUPTED = Fault.of(Fault.Kind.MAYBE_EXECUTED, Fault.Origin.DATABASE);

    @Override
    public List<Class<?>> types() {
        return List.of(MongoException.class);
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        MongoException error = (MongoException) link;
        if (error.hasErrorLabel(MongoException.UNKNOWN_TRANSACTION_COMMIT_RESULT_LABEL)) {
            return DatabaseFaults.LOST;
        } else if (error instanceof MongoSecurityException) {
            return DatabaseFaults.PERMANENT;
        } else if (error.hasErrorLabel(MongoException.TRANSIENT_TRANSACTION_ERROR_LABEL)
                || (error.hasErrorLabel("SystemOverloadedError") && error.hasErrorLabel("RetryableError"))) {
            return DatabaseFaults.ROLLED_BACK;
        } else if (error instanceof MongoSocketOpenException
                || error instanceof MongoConnectionPoolClearedException
                || Causes.message(error)
                        .matches("(?s)Timed out .{0,40}waiting for a (suitable )?(server|connection).*")) {
            return DatabaseFaults.NOT_CONNECTED;
        } else if (error instanceof MongoSocketException || error instanceof MongoTimeoutException) {
            return DatabaseFaults.BROKEN;
        } else if (error instanceof MongoWriteConcernException) {
            return INTERRUPTED;
        }
        return switch (error.getCode()) {
            // A lock timeout, a write conflict, and three ways for a node to say that it is not the primary.
            case 24, 112, 10107, 13435, 13436 -> DatabaseFaults.ROLLED_BACK;
            // The rest of what the driver retries by itself, and a time limit.
            case 6, 7, 50, 89, 91, 134, 189, 262, 9001, 11600, 11602 -> INTERRUPTED;
            default ->
                error.hasErrorLabel("RetryableWriteError")
                        ? INTERRUPTED
                        : error.getCode() > 0 ? DatabaseFaults.PERMANENT : null;
        };
    }
}
