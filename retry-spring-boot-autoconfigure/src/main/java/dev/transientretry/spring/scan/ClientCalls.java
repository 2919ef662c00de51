package dev.transientretry.spring.scan;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Handle;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/** The table of library methods that build or send a request, make a payment or send a message. */
final class ClientCalls {

    /** What a method does. */
    enum Role {
        /** It starts an HTTP request, or adds to one. Its name, its class or an argument may give the request's method. */
        BUILDS,
        /** It sends an HTTP request, whose method is given in the same way or by the request that it is called with. */
        SENDS,
        READS,
        WRITES
    }

    /**
     * One kind of call.
     *
     * @param packages where the failures of this client come from
     */
    record Row(Role role, Pattern classes, Pattern methods, List<String> packages) {}

    private static final Pattern VERB =
            Pattern.compile("(?i)(?:Http)?(get|head|options|trace|put|delete|post|patch)(For\\w+)?");

    private static final String SPRING = "org.springframework.";
    private static final String ELASTIC = "co.elastic.clients.elasticsearch.Elasticsearch(Async)?Client";
    private static final String APACHE = "org.apache.(hc|http).";

    /** In the names of classes, a dot stands for itself and a star for any text. The first row that matches counts. */
    private static final List<Row> ROWS = List.of(
            row(
                    Role.SENDS,
                    SPRING + "web.client.RestClient",
                    "get|head|options|put|delete|post|patch|method",
                    SPRING + "web.client."),
            row(
                    Role.SENDS,
                    SPRING + "web.client.Rest(Template|Operations)",
                    "\\w+For[A-Z]\\w+|put|delete|exchange|execute",
                    SPRING + "web.client."),
            row(Role.BUILDS, SPRING + "http.RequestEntity*", ".*"),
            row(
                    Role.SENDS,
                    SPRING + "web.reactive.function.client.WebClient",
                    "get|head|options|put|delete|post|patch|method",
                    SPRING + "web.reactive."),
            row(Role.BUILDS, "java.net.http.HttpRequest(\\$Builder)?", ".*"),
            row(Role.SENDS, "java.net.http.HttpClient", "send|sendAsync", "jdk.internal.net.http.", "java.net.http."),
            row(Role.BUILDS, "java.net.URL|(java.net|javax.net.ssl).*URLConnection", "openConnection|setRequestMethod"),
            row(Role.READS, "java.net.URL", "openStream|getContent", "sun.net.www.", "java.net."),
            row(
                    Role.SENDS,
                    "(java.net|javax.net.ssl).*URLConnection",
                    "get(Input|Output)Stream|getResponseCode|getContent",
                    "sun.net.www.",
                    "java.net."),
            row(Role.BUILDS, "okhttp3.Request\\$Builder", ".*"),
            row(Role.SENDS, "okhttp3.(OkHttpClient|Call\\$Factory)", "newCall", "okhttp3.", "okio."),
            row(
                    Role.SENDS,
                    APACHE + "*.fluent.Request",
                    "(?i)get|head|options|trace|put|delete|post|patch|create",
                    "org.apache.hc.",
                    "org.apache.http."),
            row(Role.BUILDS, APACHE + "*.(Http(Get|Head|Options|Trace|Put|Delete|Post|Patch)|*RequestBuilder)", ".*"),
            row(
                    Role.SENDS,
                    APACHE + "*.(Closeable)?Http(Async)?Client",
                    "execute|executeOpen",
                    "org.apache.hc.",
                    "org.apache.http."),
            row(Role.SENDS, "org.eclipse.jetty.client.(HttpClient|Request)", "GET|POST|method", "org.eclipse.jetty."),
            row(Role.WRITES, "org.eclipse.jetty.client.HttpClient", "FORM"),
            row(
                    Role.SENDS,
                    "(jakarta|javax).ws.rs.client.(*Invoker|Invocation\\$Builder)",
                    "get|head|options|trace|put|delete|post|method",
                    "jakarta.ws.rs.",
                    "javax.ws.rs.",
                    "org.glassfish.jersey.",
                    "org.jboss.resteasy.",
                    "org.apache.cxf."),
            row(Role.READS, "com.stripe.(model|service).*", "retrieve\\w*|list\\w*|search", "com.stripe."),
            row(Role.WRITES, "com.stripe.(model|service).*", "(?!get|set|builder|toJson)\\w+"),
            row(Role.WRITES, "com.stripe.StripeClient", "rawRequest"),
            row(
                    Role.READS,
                    "com.(openai|anthropic).services.*.(ChatCompletion|Completion|Response|Embedding|Moderation|Message|Model)Service*",
                    "(create|countTokens|retrieve|list)\\w*",
                    "com.openai.",
                    "com.anthropic."),
            row(
                    Role.READS,
                    "com.(openai|anthropic).services.*",
                    "(retrieve|list|content|search|download)\\w*",
                    "com.openai.",
                    "com.anthropic."),
            row(
                    Role.WRITES,
                    "com.(openai|anthropic).services.*",
                    "(create|update|delete|cancel|upload|submit|complete)\\w*"),
            row(
                    Role.READS,
                    SPRING + "ai.*(Model|ChatClient*ResponseSpec)",
                    "call|stream|embed\\w*|content|entity|chat\\w*Response|responseEntity",
                    SPRING + "ai.",
                    "com.openai.",
                    "com.anthropic."),
            row(
                    Role.READS,
                    ELASTIC,
                    "m?[sS]earch\\w*|m?get\\w*|count|exists\\w*|explain|fieldCaps|m?termvectors|termsEnum|openPointInTime|ping|info",
                    "co.elastic."),
            row(Role.WRITES, ELASTIC, "index|create|bulk|reindex|scroll|(update|delete)\\w*"),
            row(Role.WRITES, SPRING + "ws.client.core.WebService(Template|Operations)", "(marshalS|s)end\\w*"),
            row(Role.WRITES, "com.braintreegateway.TransactionGateway", "(?!find|search|fetch)\\w+"),
            row(Role.WRITES, "com.adyen.service.*Api", "(?!get|list|cardDetails|paymentMethods)\\w+"),
            row(Role.WRITES, "com.twilio.*Creator", "create\\w*"),
            row(Role.WRITES, "com.sendgrid.(SendGrid*|BaseInterface)", "api|attempt|makeCall"),
            row(Role.WRITES, "software.amazon.awssdk.services.(sqs|sns|ses|sesv2).*Client", "(send|publish)\\w*"),
            row(Role.WRITES, "org.apache.kafka.clients.producer.*Producer", "send"),
            row(
                    Role.WRITES,
                    SPRING + "(kafka|amqp|jms|mail).*(Template|Operations|OperationSpec|Sender|SenderImpl)",
                    "(convert(And)?S|correlationConvertAndS|s)end\\w*"),
            row(Role.WRITES, "com.rabbitmq.client.Channel", "basicPublish"),
            row(Role.WRITES, "(jakarta|javax).(jms.(JMS|Message)Producer|mail.Transport)", "send|sendMessage"));

    private ClientCalls() {}

    static @Nullable Row find(String className, String method) {
        return ROWS.stream()
                .filter(row -> row.methods().matcher(method).matches()
                        && row.classes().matcher(className).matches())
                .findFirst()
                .orElse(null);
    }

    /** The HTTP method that the call names; null if it names none, and empty if it takes one that is not known. */
    static @Nullable String httpMethod(String className, Handle call, List<Value> arguments) {
        Matcher named =
                VERB.matcher(call.getName().equals("<init>") ? ClassUtils.getShortName(className) : call.getName());
        if (named.matches()) {
            return named.group(1).toUpperCase(Locale.ROOT);
        }
        List<String> types = Stream.of(Type.getArgumentTypes(call.getDesc()))
                .map(Type::getClassName)
                .toList();
        int index = call.getName().matches("method|setRequestMethod|create")
                ? 0
                : types.indexOf(SPRING + "http.HttpMethod");
        return index < 0 || index >= arguments.size()
                ? null
                : arguments.get(index) instanceof Value.Live live && live.object() instanceof String text ? text : "";
    }

    private static Row row(Role role, String classes, String methods, String... packages) {
        return new Row(
                role,
                Pattern.compile(classes.replace(".", "\\.").replace("*", ".*")),
                Pattern.compile(methods),
                List.of(packages));
    }
}
