package dev.transientretry.spring.http;

import dev.transientretry.spring.client.PrivateFields;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.Stream;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;

/**
 * Makes the rest of an interceptor chain run on every attempt. Spring 6.2 walks the chain with one iterator, so a
 * second attempt would skip the later interceptors and go out with no token or signature.
 */
final class LaterInterceptors {

    private LaterInterceptors() {}

    static ClientHttpRequestExecution repeatable(ClientHttpRequestExecution execution) {
        return PrivateFields.read(execution, "iterator") instanceof Iterator<?> later
                ? chain(later, execution)
                : execution;
    }

    /**
     * Whether the failure is the request's own, and not that of something which a later interceptor did. Only its stack can
     * tell: it came from the client's thread, or from within the execution of a request.
     */
    static boolean passedOn(Throwable failure) {
        return failure instanceof IOException
                && Stream.of(failure.getStackTrace())
                        .map(StackTraceElement::getClassName)
                        .filter(name -> name.matches(".*\\.(Abstract|Mock)ClientHttpRequest|.*\\.RetryInterceptor.*"))
                        .limit(1)
                        .allMatch(name -> name.endsWith("HttpRequest"));
    }

    /** With its iterator used up, Spring's execution only sends the request. */
    private static ClientHttpRequestExecution chain(Iterator<?> later, ClientHttpRequestExecution end) {
        if (!later.hasNext()) {
            return end;
        }
        ClientHttpRequestInterceptor first = (ClientHttpRequestInterceptor) later.next();
        ClientHttpRequestExecution rest = chain(later, end);
        return (request, body) -> first.intercept(request, body, rest);
    }
}
