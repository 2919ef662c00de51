package dev.transientretry.spring.client.sdk;

import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.HttpExchange;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.SimpleEvaluationContext;
import org.springframework.util.ClassUtils;

/** Reads the HTTP answer in the exceptions of SDKs, by a table of where each keeps it. */
final class SdkReader implements FaultReader {

    /**
     * One exception class. The others are expressions on its instances, in which {@code #name} is that of a header.
     *
     * @param hopeless whether the answer is permanent whatever its status says
     */
    private record Row(String type, String status, String header, String hopeless) {

        Row(String type, String status, String header) {
            this(type, status, header, "false");
        }
    }

    private static final String FIRST_VALUE = "headers().values(#name).^[true]";
    private static final String SAYS_NO_RETRY = "headers().values('x-should-retry').^[true] == 'false'";

    private static final List<Row> ROWS = List.of(
            new Row(
                    "com.stripe.exception.StripeException",
                    "statusCode",
                    "stripeError?.lastResponse?.headers()?.firstValue(#name)?.orElse(null)",
                    "stripeError?.lastResponse?.headers()?.firstValue('Stripe-Should-Retry')?.orElse(null) == 'false'"),
            new Row(
                    "com.openai.errors.OpenAIServiceException",
                    "statusCode()",
                    FIRST_VALUE,
                    SAYS_NO_RETRY + " or code().orElse(null) == 'insufficient_quota'"),
            new Row("com.anthropic.errors.AnthropicServiceException", "statusCode()", FIRST_VALUE, SAYS_NO_RETRY),
            new Row("org.springframework.ai.retry.TransientAiException", "#inMessage", "null"),
            new Row("org.springframework.ai.retry.NonTransientAiException", "#inMessage", "null"),
            new Row(
                    "co.elastic.clients.elasticsearch._types.ElasticsearchException",
                    "status()",
                    "httpResponse()?.header(#name)"),
            new Row("co.elastic.clients.transport.TransportException", "statusCode()", "response()?.header(#name)"),
            new Row(
                    "co.elastic.clients.transport.rest5_client.low_level.ResponseException",
                    "response.statusCode",
                    "response.getHeader(#name)"),
            new Row(
                    "org.elasticsearch.client.ResponseException",
                    "response.statusLine.statusCode",
                    "response.getHeader(#name)"),
            // A server throws the same type to answer its own caller.
            new Row(
                    "jakarta.ws.rs.WebApplicationException",
                    "stackTrace.^[true]?.className?.contains('.client.') == true ? response.status : 0",
                    "response.getHeaderString(#name)"),
            new Row("org.springframework.ws.client.WebServiceTransportException", "#inMessage", "null"));

    private static final Pattern STATUS = Pattern.compile("^(?:HTTP )?(\\d{3}) - |\\[(\\d{3})]$");

    private final Map<Class<?>, Row> present = new LinkedHashMap<>();
    private final Map<String, Expression> parsed = new ConcurrentHashMap<>();

    SdkReader() {
        ClassLoader loader = SdkReader.class.getClassLoader();
        ROWS.stream()
                .filter(row -> ClassUtils.isPresent(row.type(), loader))
                .forEach(row -> present.put(ClassUtils.resolveClassName(row.type(), loader), row));
    }

    @Override
    public List<Class<?>> types() {
        return List.copyOf(present.keySet());
    }

    @Override
    public @Nullable HttpExchange exchange(Object failure) {
        Row row = rowOf(failure);
        return read(row.status(), failure, "") instanceof Integer status && status >= 300
                ? new HttpExchange(null, null, status, name -> (String) read(row.header(), failure, name))
                : null;
    }

    @Override
    public Fault.@Nullable Kind overrule(Throwable link) {
        return Boolean.TRUE.equals(read(rowOf(link).hopeless(), link, "")) ? Fault.Kind.PERMANENT : null;
    }

    private Row rowOf(Object failure) {
        return present.entrySet().stream()
                .filter(each -> each.getKey().isInstance(failure))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    /** Null if this version of the SDK has no such accessor, which leaves the failure unrecognised. */
    private @Nullable Object read(String expression, Object failure, String name) {
        SimpleEvaluationContext context = SimpleEvaluationContext.forReadOnlyDataBinding()
                .withInstanceMethods()
                .withRootObject(failure)
                .build();
        context.setVariable("name", name);
        Matcher status = STATUS.matcher(Causes.message((Throwable) failure));
        context.setVariable(
                "inMessage",
                status.find() ? Integer.valueOf(status.group(1) != null ? status.group(1) : status.group(2)) : null);
        try {
            return parsed.computeIfAbsent(expression, new SpelExpressionParser()::parseExpression)
                    .getValue(context);
        } catch (org.springframework.expression.EvaluationException otherVersion) {
            return null;
        }
    }
}
