package dev.transientretry.spring.client.aws;

import dev.transientretry.Fault;
import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spi.Watcher;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkClient;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;

/** The SDK finds this interceptor on the class path, and gives it to every client. It is idle until an application has asked for it. */
public final class AwsWatcher implements ExecutionInterceptor {

    /** Reads, calls that only compute or issue a token, and writes that leave the same state however often they run. */
    private static final Pattern REPEATABLE = Pattern.compile("""
(?x) (Batch|Transact)?(Get|Describe|List|Head|Search|Lookup|Select|Detect|Converse|InvokeModel|AssumeRole)\\w*
| Query | Scan | Encrypt | Decrypt | GenerateDataKey\\w* | Sign | Verify | ReceiveMessage | CreateSession
| (DeleteMessage|ChangeMessageVisibility)(Batch)? | (Put|Copy|Delete)Object | DeleteObjects | UploadPart | (Put|Delete)Item""");

    /** A conditional write fails when it meets its own first run. */
    private static final List<String> CONDITIONS = List.of("ConditionExpression", "Expected", "IfMatch", "IfNoneMatch");

    private static final List<String> KEYS =
            List.of("ClientToken", "clientToken", "ClientRequestToken", "IdempotencyToken", "MessageDeduplicationId");
    private static final ExecutionAttribute<Execution> EXECUTION =
            new ExecutionAttribute<>("dev.transientretry." + UUID.randomUUID());

    private static volatile boolean wanted;

    /** One call of the SDK, with the statuses that its tries were answered with. */
    private record Execution(Effect effect, AtomicInteger tries, List<Integer> statuses) {}

    static Watcher turnOn() {
        wanted = true;
        return new Watcher() {
            @Override
            public @Nullable Object watch(Object bean) {
                return bean instanceof SdkClient ? bean : null;
            }

            @Override
            public boolean watches(Object client) {
                return client instanceof Class<?> type && SdkClient.class.isAssignableFrom(type);
            }
        };
    }

    @Override
    public void beforeExecution(Context.BeforeExecution context, ExecutionAttributes attributes) {
        RetryContext attempt = wanted ? AttemptBinding.current() : null;
        if (attempt == null || isPresigning()) {
            return;
        }
        SdkRequest request = context.request();
        String operation = attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME);
        Effect effect = REPEATABLE.matcher(String.valueOf(operation)).matches()
                        && fields(request, CONDITIONS).isEmpty()
                ? Effect.harmless(attempt)
                : Effect.begin(
                        attempt,
                        "the AWS call " + attributes.getAttribute(SdkExecutionAttribute.SERVICE_NAME) + "." + operation
                                + ", which succeeded or may have",
                        fields(request, KEYS).map(String::valueOf).orElse(null));
        effect.awaited(true);
        attributes.putAttribute(EXECUTION, new Execution(effect, new AtomicInteger(), new CopyOnWriteArrayList<>()));
    }

    @Override
    public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes attributes) {
        in(attributes, execution -> {
            execution.tries().incrementAndGet();
            execution.effect().goesTo(HttpExchange.hostOf(context.httpRequest().getUri()));
        });
    }

    @Override
    public void afterTransmission(Context.AfterTransmission context, ExecutionAttributes attributes) {
        in(
                attributes,
                execution -> execution.statuses().add(context.httpResponse().statusCode()));
    }

    @Override
    public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
        in(attributes, execution -> execution.effect().awaited(false));
    }

    @Override
    public void onExecutionFailure(Context.FailedExecution context, ExecutionAttributes attributes) {
        in(attributes, execution -> {
            Throwable failure = context.exception();
            execution.effect().awaited(false);
            if (wasRefusedEachTime(execution, failure)) {
                execution.effect().refused();
            }
            execution.effect().explains(failure);
        });
    }

    /** A presigner runs the interceptors too, and sends nothing. No public attribute tells it from a client. */
    private static boolean isPresigning() {
        return StackWalker.getInstance()
                .walk(frames ->
                        frames.limit(10).anyMatch(frame -> frame.getClassName().endsWith("Presigner")));
    }

    /** The last try's refusal says nothing of an earlier one whose reply was lost. */
    private static boolean wasRefusedEachTime(Execution execution, Throwable failure) {
        Fault fault = Fault.of(failure);
        boolean notExecuted = fault.kind() == Fault.Kind.NOT_EXECUTED;
        List<Integer> statuses = execution.statuses();
        if (statuses.isEmpty() && execution.tries().get() > 0) {
            return notExecuted
                    && AwsReader.earlierTries(failure)
                            .allMatch(earlier -> Causes.message(failure)
                                    .startsWith(earlier.replaceFirst("Request attempt \\d+ failure: ", "")));
        }
        return statuses.size() == execution.tries().get()
                && statuses.stream()
                        .allMatch(status ->
                                (status / 100 == 4 && status != 408) || (notExecuted && status == fault.status()));
    }

    private static Optional<Object> fields(SdkRequest request, List<String> names) {
        return names.stream()
                .flatMap(name -> request.getValueForField(name, Object.class).stream())
                .filter(value -> !(value instanceof Map<?, ?> map && map.isEmpty()))
                .findFirst();
    }

    private static void in(ExecutionAttributes attributes, Consumer<Execution> action) {
        Execution execution = attributes.getAttribute(EXECUTION);
        if (execution != null) {
            action.accept(execution);
        }
    }
}
