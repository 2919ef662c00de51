package dev.transientretry.spring.client.redis;

import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.WatchedApi;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Role;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Watches Redis commands beneath Spring's connection factories, whichever driver is behind them. */
final class RedisWatcher extends WatchedApi implements Watcher {

    private static final Pattern API = Pattern.compile(
            "org\\.springframework\\.data\\.redis\\.connection\\.\\w*(Redis(Cluster)?Connection|Commands|CommandsProvider)");

    /**
     * Reads, and the writes of a cache, which leave the same value however often they run. Any other command is an effect. That
     * includes SADD and its like: their answer tells a first call from a second, and code acts on it.
     */
    private static final Pattern REPEATABLE = Pattern.compile("""
(?ix) get(Range|Bit|Ex)? | mGet | strLen | bit(Count|Pos) | exists | type | keys | scan | randomKey | p?Ttl | dump | touch
| h(Get|MGet|GetAll|Keys|Vals|Len|Exists|Scan|StrLen|RandField\\w*|p?Ttl) | l(Len|Range|Index|Pos)
| s(Card|Members|M?IsMember|Scan|RandMember|Diff|Inter|InterCard|Union)
| z(Card|(Lex)?Count|M?Score|(Rev)?Rank|(Rev)?Range(By\\w+|WithScores)?|Scan|RandMember\\w*|(Diff|Inter|Union)(WithScores)?)
| x(Len|(Rev)?Range|Read|Info\\w*|Pending) | geo(Dist|Hash|Pos|Search|Radius\\w*) | pfCount
| ping | echo | info | time | dbSize | select | script(Load|Exists) | clusterGet\\w+
| p?SetEx | mSet | m?Del | m?Unlink | p?Expire(At)? | persist | hMSet | hDel
| close\\w* | is\\w+ | multi | exec | discard | (un)?watch | openPipeline | \\w*Commands | getSubscription""");

    private final Map<Method, Role> roles = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> api = new ConcurrentHashMap<>();

    RedisWatcher() {
        super("a Redis command that is not safe to repeat, and ran or may have");
    }

    @Override
    public @Nullable Object watch(Object bean) {
        return bean instanceof RedisConnectionFactory || bean instanceof ReactiveRedisConnectionFactory
                ? standIn(bean)
                : null;
    }

    @Override
    protected Role roleOf(Method method, @Nullable Object[] arguments) {
        if (method.getName().equals("set") || method.getName().equals("hSet")) {
            return Stream.of(arguments).allMatch(RedisWatcher::isUnconditional) ? Role.READS : Role.WRITES;
        }
        return roles.computeIfAbsent(
                method,
                each -> !isApi(each.getDeclaringClass())
                                || REPEATABLE.matcher(each.getName()).matches()
                        ? Role.READS
                        : Role.WRITES);
    }

    /** A blocking connection is left as it is unless an attempt can come to use it. */
    @Override
    protected boolean leadsOn(Method method) {
        Class<?> type = method.getReturnType();
        return isApi(type)
                && (!RedisConnection.class.isAssignableFrom(type)
                        || AttemptBinding.current() != null
                        || TransactionSynchronizationManager.isSynchronizationActive());
    }

    /** Lettuce's factory declares its reactive connections by their class. */
    private boolean isApi(Class<?> type) {
        return api.computeIfAbsent(
                type,
                each -> ClassUtils.getAllInterfacesForClassAsSet(each).stream()
                        .anyMatch(api -> API.matcher(api.getName()).matches()));
    }

    /** The condition of a SET is an enum, or since Spring Data 4.1 an object. A publisher of commands may hold any. */
    private static boolean isUnconditional(@Nullable Object argument) {
        if (argument instanceof byte[]
                || argument instanceof ByteBuffer
                || argument instanceof org.springframework.data.redis.core.types.Expiration) {
            return true;
        }
        Object condition =
                argument != null && argument.getClass().getSimpleName().equals("SetCondition")
                        ? SetConditions.ofKeyAlone(argument)
                        : argument;
        return condition instanceof Enum<?> option && option.name().equals("UPSERT");
    }

    /** Apart, so that the rest loads on earlier versions. */
    private static final class SetConditions {

        static @Nullable Object ofKeyAlone(Object argument) {
            org.springframework.data.redis.connection.SetCondition condition =
                    (org.springframework.data.redis.connection.SetCondition) argument;
            return condition.getCompareCondition() == null ? condition.getKeyCondition() : null;
        }
    }
}
