package dev.transientretry.spring.client.aws;

import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spring.client.NetworkFaults;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallAttemptTimeoutException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpResponse;

/** Reads the exceptions that all of the SDK's services share. */
final class AwsReader implements FaultReader {

    /** Answers of 400 that the SDK retries although they are no throttling. */
    private static final Set<String> PASSING =
            Set.of("RequestTimeout", "RequestTimeoutException", "PriorRequestNotComplete");

    @Override
    public List<Class<?>> types() {
        return List.of(SdkException.class);
    }

    @Override
    public @Nullable HttpExchange exchange(Object failure) {
        if (!(failure instanceof AwsServiceException error)) {
            return null;
        }
        SdkHttpResponse response =
                error.awsErrorDetails() == null ? null : error.awsErrorDetails().sdkHttpResponse();
        // The method would mislead, since most reads are POSTs.
        return new HttpExchange(
                null,
                null,
                error.statusCode(),
                name -> response == null
                        ? null
                        : response.firstMatchingHeader(name).orElse(null));
    }

    @Override
    public Fault.@Nullable Kind overrule(Throwable link) {
        return link instanceof AwsServiceException error
                        && (error.isThrottlingException()
                                || (error.awsErrorDetails() != null
                                        && PASSING.contains(String.valueOf(
                                                error.awsErrorDetails().errorCode()))))
                ? Fault.Kind.NOT_EXECUTED
                : null;
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        return link instanceof ApiCallTimeoutException || link instanceof ApiCallAttemptTimeoutException
                ? NetworkFaults.LOST
                : null;
    }

    /** The SDK keeps the failure of each earlier try, also in the versions that do not count them. */
    @Override
    public boolean wasRetried(Throwable link) {
        return earlierTries(link).findAny().isPresent();
    }

    static Stream<String> earlierTries(Throwable failure) {
        return Stream.of(failure.getSuppressed())
                .map(Causes::message)
                .filter(message -> message.startsWith("Request attempt "));
    }
}
