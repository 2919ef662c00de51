package dev.transientretry.spring.client.mongo;

import com.mongodb.MongoException;
import com.mongodb.session.ClientSession;
import dev.transientretry.Fault;
import dev.transientretry.spi.DatabaseFaults;
import dev.transientretry.spi.Effect;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.ThreadTransaction;
import dev.transientretry.spring.client.WatchedApi;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Role;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Watches the blocking and the reactive driver beneath their {@code MongoClient} beans. */
final class MongoWatcher extends WatchedApi implements Watcher {

    private static final Pattern CLIENT = Pattern.compile("com\\.mongodb\\.(reactivestreams\\.)?client\\.MongoClient");
    private static final Pattern API = Pattern.compile(
            "com\\.mongodb\\.(reactivestreams\\.)?client\\.(Mongo(Cluster|Database|Collection)|\\w+(Iterable|Cursor|Publisher))");
    private static final Pattern WRITES = Pattern.compile(
            "(insert|update|replace|delete)(One|Many)|findOneAnd\\w+|bulkWrite|renameCollection|runCommand|mapReduce");
    private static final Pattern WRITING_STAGE = Pattern.compile("\\$(out|merge)\\b");

    private static final boolean WITH_SPRING = ClassUtils.isPresent(
            "org.springframework.transaction.TransactionException", MongoWatcher.class.getClassLoader());

    /** The writes of one transaction of a session. */
    private record Open(long number, Effect.Transaction writes) {}

    private final Map<ClientSession, Open> transactions = Collections.synchronizedMap(new WeakHashMap<>());
    private final Map<Method, Role> roles = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> api = new ConcurrentHashMap<>();

    MongoWatcher() {
        super("a MongoDB write that succeeded or may have");
    }

    @Override
    public @Nullable Object watch(Object bean) {
        return bean.getClass().getName().startsWith("com.mongodb.")
                        && Stream.of(bean.getClass().getInterfaces())
                                .anyMatch(type -> CLIENT.matcher(type.getName()).matches())
                ? standIn(bean)
                : null;
    }

    @Override
    protected Role roleOf(Method method, @Nullable Object[] arguments) {
        if (method.getName().equals("aggregate")) {
            return Stream.of(arguments)
                            .anyMatch(each -> each instanceof List<?> stages
                                    && !stages.isEmpty()
                                    && WRITING_STAGE
                                            .matcher(String.valueOf(stages.get(stages.size() - 1)))
                                            .find())
                    ? Role.WRITES
                    : Role.READS;
        }
        return roles.computeIfAbsent(
                method, each -> WRITES.matcher(each.getName()).matches() ? Role.WRITES : Role.READS);
    }

    @Override
    protected boolean leadsOn(Method method) {
        return api.computeIfAbsent(
                method.getReturnType(), type -> API.matcher(type.getName()).matches());
    }

    /** A write of many documents may have done some of them before a node stepped down. */
    @Override
    protected boolean isRefusal(Method method, @Nullable Object[] arguments, Throwable failure) {
        Fault fault = Fault.of(failure);
        return DatabaseFaults.NOT_CONNECTED.equals(fault)
                || (DatabaseFaults.ROLLED_BACK.equals(fault) && method.getName().contains("One"));
    }

    @Override
    protected void began(Effect write, @Nullable Object[] arguments) {
        Effect.Transaction transaction = transactionIn(arguments);
        if (transaction != null) {
            transaction.add(write);
        }
    }

    @Override
    protected void failed(@Nullable Object[] arguments, Throwable failure) {
        Effect.Transaction transaction = transactionIn(arguments);
        if (transaction != null
                && failure instanceof MongoException error
                && error.hasErrorLabel(MongoException.TRANSIENT_TRANSACTION_ERROR_LABEL)) {
            transaction.rolledBack();
        }
    }

    private Effect.@Nullable Transaction transactionIn(@Nullable Object[] arguments) {
        if (arguments.length == 0 || !(arguments[0] instanceof ClientSession session) || !isInTransaction(session)) {
            return null;
        }
        long number = session.getServerSession().getTransactionNumber();
        return transactions
                .compute(
                        session,
                        (same, open) ->
                                open != null && open.number() == number ? open : new Open(number, newTransaction()))
                .writes();
    }

    private static Effect.Transaction newTransaction() {
        Effect.Transaction writes = new Effect.Transaction();
        ThreadTransaction springs = WITH_SPRING ? ThreadTransaction.current() : null;
        Object resource = springs == null ? null : springs.resource();
        if (springs != null
                && resource != null
                && resource.getClass().getName().startsWith("org.springframework.data.mongodb.")) {
            springs.adopt(writes);
        }
        return writes;
    }

    /** Each driver declares the method in a session type of its own. */
    private static boolean isInTransaction(ClientSession session) {
        Method ask = ClassUtils.getInterfaceMethodIfPossible(
                ClassUtils.getMethod(session.getClass(), "hasActiveTransaction"), session.getClass());
        return Boolean.TRUE.equals(ReflectionUtils.invokeMethod(ask, session));
    }
}
