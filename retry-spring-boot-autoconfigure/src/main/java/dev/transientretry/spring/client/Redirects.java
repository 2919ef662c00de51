package dev.transientretry.spring.client;

import java.lang.reflect.Method;
import java.net.http.HttpResponse;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Finds out whether a client followed a redirect. A POST that was answered 303 has run, even if the page that it points
 * to then answers 503. Spring does not pass that on, so it is read from the client's own objects. If one of those cannot
 * be read, the answer is that there was a redirect.
 */
public final class Redirects {

    private static final String SPRING = "org.springframework.http.client.";

    /** Spring's responses that keep what they wrap in a field named {@code response}. */
    static final Set<String> RESPONSES = Set.of(
            SPRING + "BufferingClientHttpResponseWrapper",
            SPRING + "JdkClientHttpResponse",
            SPRING + "JettyClientHttpResponse",
            SPRING + "ReactorClientHttpResponse",
            SPRING + "reactive.ReactorClientHttpResponse",
            "org.springframework.web.reactive.function.client.DefaultClientResponse");

    /** Spring's requests whose client keeps a record of redirects, each with the field that leads to it. */
    static final Map<String, String> REQUESTS = Map.of(
            SPRING + "HttpComponentsClientHttpRequest", "httpContext", SPRING + "JettyClientHttpRequest", "request");

    private Redirects() {}

    /** Whether this response of Spring's, on the JDK's client, Reactor Netty or Jetty, may have come after a redirect. */
    public static boolean precede(@Nullable Object response) {
        if (response == null) {
            return true;
        } else if (response instanceof HttpResponse<?> jdk) {
            return jdk.previousResponse().isPresent();
        }
        String type = response.getClass().getName();
        if (RESPONSES.contains(type)) {
            return precede(PrivateFields.read(response, "response"));
        } else if (type.startsWith("reactor.netty.")) {
            return !(call(response, "redirectedFrom") instanceof String[] earlier && earlier.length == 0);
        }
        return type.startsWith("org.eclipse.jetty.") && !isFirstHop(call(response, "getRequest"));
    }

    /** Whether {@link #follow} can answer for this request of Spring's: it is one on Apache HttpClient or on Jetty. */
    public static boolean areRecordedBy(Object request) {
        return REQUESTS.containsKey(request.getClass().getName());
    }

    /** Whether such a request may have been redirected. */
    public static boolean follow(Object request) {
        String field = REQUESTS.get(request.getClass().getName());
        if (field == null) {
            return false;
        }
        Object own = PrivateFields.read(request, field);
        return !isFirstHop(own) && !Objects.equals(call(call(own, "getRedirectLocations"), "size"), 0);
    }

    private static boolean isFirstHop(@Nullable Object jettyRequest) {
        return call(call(jettyRequest, "getConversation"), "getExchanges") instanceof Collection<?> hops
                && hops.size() <= 1;
    }

    private static @Nullable Object call(@Nullable Object target, String name) {
        Method method = target == null ? null : ReflectionUtils.findMethod(target.getClass(), name);
        return method != null && method.trySetAccessible() ? ReflectionUtils.invokeMethod(method, target) : null;
    }
}
