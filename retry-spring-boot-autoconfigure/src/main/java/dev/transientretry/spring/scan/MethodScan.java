package dev.transientretry.spring.scan;

import static java.util.Objects.requireNonNull;

import dev.transientretry.internal.engine.Reach;
import dev.transientretry.spi.HttpExchange;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.client.Mocks;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.asm.Handle;
import org.springframework.asm.Opcodes;
import org.springframework.asm.Type;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/** Follows one method's calls through the application's own classes, and notes the clients that they reach. */
final class MethodScan {

    /** Past this many methods the scan stops, and takes the rest for a write. */
    static final int MOST_METHODS = 5000;

    private static final int DEEPEST = 100;

    /**
     * Where the scan is.
     *
     * @param path the application's methods that lead here
     * @param step the call of {@code Steps.once} that this code runs in, if any
     * @param onOtherThread whether it runs on a thread that the attempt is not carried to, where no watcher sees it
     */
    private record Place(List<String> path, @Nullable String step, boolean onOtherThread) {}

    private record Visit(
            Class<?> type,
            Handle method,
            List<Value> operands,
            @Nullable String step,
            boolean onOtherThread) {}

    private final LiveCode code;
    private final Predicate<Object> isWatched;
    private final Map<Visit, Value> visited = new HashMap<>();
    private final Set<String> reads = new HashSet<>();
    private final Set<String> written = new HashSet<>();
    private final Set<String> writingSteps = new HashSet<>();
    private @Nullable String unwatchedWrite;

    private MethodScan(LiveCode code, Predicate<Object> isWatched) {
        this.code = code;
        this.isWatched = isWatched;
    }

    static Reach of(
            Method method,
            Class<?> owner,
            @Nullable Object target,
            ConfigurableListableBeanFactory beans,
            Predicate<Object> isWatched) {
        MethodScan scan = new MethodScan(new LiveCode(owner, beans), isWatched);
        boolean isStatic = Modifier.isStatic(method.getModifiers());
        Handle call = new Handle(
                isStatic ? Opcodes.H_INVOKESTATIC : Opcodes.H_INVOKEVIRTUAL,
                Type.getInternalName(method.getDeclaringClass()),
                method.getName(),
                Type.getMethodDescriptor(method),
                false);
        Value self = target == null ? Value.UNKNOWN : new Value.Live(scan.code.behind(target));
        Value unused = scan.call(new Place(List.of(), null, false), call, isStatic ? List.of() : List.of(self));
        scan.reads.removeAll(scan.written);
        return new Reach(scan.unwatchedWrite, Set.copyOf(scan.reads), Set.copyOf(scan.writingSteps));
    }

    private Value call(Place place, Handle method, List<Value> operands) {
        String className = method.getOwner().replace('/', '.');
        boolean isStatic = method.getTag() == Opcodes.H_INVOKESTATIC;
        Value receiver = isStatic || operands.isEmpty() ? Value.UNKNOWN : operands.get(0);
        List<Value> arguments = operands.subList(isStatic ? 0 : Math.min(1, operands.size()), operands.size());
        if (receiver instanceof Value.Live live && Mocks.isMock(code.behind(live.object()))) {
            return Value.UNKNOWN;
        }
        ClientCalls.Row row = ClientCalls.find(className, method.getName());
        if (row != null) {
            return callClient(place, row, className, method, receiver, arguments);
        }
        Class<?> declared = code.ownClass(className);
        if (isStatic || method.getTag() == Opcodes.H_INVOKESPECIAL || method.getTag() == Opcodes.H_NEWINVOKESPECIAL) {
            return declared == null ? Value.UNKNOWN : enter(place, declared, method, operands);
        } else if (receiver instanceof Value.Live live) {
            return callOn(place, live.object(), declared, method, arguments);
        } else if (declared == null || receiver instanceof Value.Lambda) {
            return Value.UNKNOWN;
        }
        Class<?> made = receiver instanceof Value.New created ? code.ownClass(created.className()) : null;
        List<Object> candidates = made == null ? code.instancesOf(declared) : List.of();
        List<Value> results = candidates.stream()
                .map(each -> callOn(place, each, declared, method, arguments))
                .toList();
        return results.size() == 1
                ? results.get(0)
                : results.isEmpty() ? enter(place, made != null ? made : declared, method, operands) : Value.UNKNOWN;
    }

    private Value callOn(Place place, Object bean, @Nullable Class<?> declared, Handle method, List<Value> arguments) {
        Object target = code.behind(bean);
        Method reflected = Stream.of(target.getClass().getMethods())
                .filter(each -> each.getName().equals(method.getName())
                        && Type.getMethodDescriptor(each).equals(method.getDesc()))
                .findFirst()
                .orElse(null);
        if (reflected != null && declared != null && Proxy.isProxyClass(target.getClass())) {
            noteHttpInterface(reflected);
        }
        // A method that is retried itself tells the calls around it what it can reach, each time that it runs.
        if (Mocks.isMock(target)
                || (reflected != null
                        && AopUtils.isAopProxy(bean)
                        && AnnotatedElementUtils.hasAnnotation(reflected, TransientRetry.class))) {
            return Value.UNKNOWN;
        }
        return enter(
                place,
                target.getClass(),
                method,
                Stream.concat(Stream.of(new Value.Live(target)), arguments.stream())
                        .toList());
    }

    /** The client behind an HTTP interface cannot be seen, so only its reads tell anything. */
    private void noteHttpInterface(Method method) {
        MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .get("org.springframework.web.service.annotation.HttpExchange")
                .getValue("method", String.class)
                .ifPresent(verb -> (HttpExchange.isIdempotent(verb) ? reads : written).add("org.springframework.web."));
    }

    private Value callClient(
            Place place, ClientCalls.Row row, String className, Handle method, Value receiver, List<Value> arguments) {
        String named = ClientCalls.httpMethod(className, method, arguments);
        Value.Request request = Stream.concat(Stream.of(receiver), arguments.stream())
                .filter(Value.Request.class::isInstance)
                .map(Value.Request.class::cast)
                .findFirst()
                .orElse(null);
        if (row.role() == ClientCalls.Role.BUILDS) {
            boolean starts = (method.getTag() == Opcodes.H_INVOKESTATIC
                            && !method.getDesc().contains("Request;"))
                    || method.getName().equals("openConnection");
            request = request == null && (starts || named != null) ? new Value.Request() : request;
            // Of the methods that different branches set, one that writes counts.
            if (request != null
                    && named != null
                    && (request.method == null || HttpExchange.isIdempotent(request.method))) {
                request.method = named;
            }
            return request == null ? Value.UNKNOWN : request;
        }
        String otherwise = method.getName().equals("getOutputStream") ? "POST" : "GET";
        String verb =
                named != null ? named : request == null ? "" : Objects.requireNonNullElse(request.method, otherwise);
        boolean writes = row.role() == ClientCalls.Role.WRITES
                ? mayCallServer(className, method)
                : row.role() == ClientCalls.Role.SENDS && !HttpExchange.isIdempotent(verb);
        (writes ? written : reads).addAll(place.step() == null ? row.packages() : List.of());
        if (writes && (place.onOtherThread() || !isWatched(receiver, className))) {
            noteWrite(place, ClassUtils.getShortName(className) + "." + method.getName());
        }
        return Value.UNKNOWN;
    }

    private boolean isWatched(Value client, String className) {
        Class<?> type = code.load(className);
        return (client instanceof Value.Live live && isWatched.test(live.object()))
                || (type != null && isWatched.test(type));
    }

    /** Stripe's classes mix calls of its API with plain accessors. Only the calls declare an exception. */
    private boolean mayCallServer(String className, Handle method) {
        Class<?> type = className.startsWith("com.stripe.") ? code.load(className) : null;
        return type == null
                || Stream.of(type.getMethods())
                        .anyMatch(
                                each -> each.getName().equals(method.getName()) && each.getExceptionTypes().length > 0);
    }

    private void noteWrite(Place place, String call) {
        if (place.step() != null) {
            writingSteps.add(place.step());
        } else if (unwatchedWrite == null) {
            unwatchedWrite = "a write that is not watched, which the method can reach ("
                    + String.join(" -> ", place.path()) + " -> " + call + ")";
        }
    }

    private Value enter(Place place, Class<?> type, Handle method, List<Value> operands) {
        Visit visit = new Visit(type, method, operands, place.step(), place.onOtherThread());
        Value known = visited.putIfAbsent(visit, Value.UNKNOWN);
        if (known != null) {
            return known;
        } else if (visited.size() > MOST_METHODS || place.path().size() > DEEPEST) {
            noteWrite(new Place(place.path().subList(0, 1), place.step(), false), "more code than can be read");
            return Value.UNKNOWN;
        }
        List<Body> bodies = new ArrayList<>(1);
        code.read(type, method.getName(), method.getDesc(), declaring -> {
            bodies.add(new Body(place, declaring, method, operands));
            return bodies.get(0).reader;
        });
        Value result = bodies.isEmpty() ? Value.UNKNOWN : bodies.get(0).finish();
        visited.put(visit, result);
        return result;
    }

    /** The scan of one method. Lambdas and inner classes are followed last, when it is known what they were given to. */
    private final class Body implements MethodReader.Listener {

        private final Place place;
        private final Class<?> declaring;
        private final MethodReader reader;
        private final Map<Value, Place> later = new LinkedHashMap<>();

        Body(Place caller, Class<?> declaring, Handle method, List<Value> operands) {
            String name = ClassUtils.getShortName(declaring) + "." + method.getName();
            List<String> path = method.getName().contains("lambda$")
                    ? caller.path()
                    : Stream.concat(caller.path().stream(), Stream.of(name)).toList();
            this.place = new Place(path, caller.step(), caller.onOtherThread());
            this.declaring = declaring;
            this.reader = new MethodReader(this, method.getTag() == Opcodes.H_INVOKESTATIC, method.getDesc(), operands);
        }

        @Override
        public Value field(Value owner, String className, String name, boolean isStatic) {
            return code.field(owner, className, name, isStatic);
        }

        @Override
        public Value created(String className) {
            Class<?> type = code.ownClass(className);
            ClientCalls.Row row = ClientCalls.find(className, "<init>");
            if (type == null) {
                return row != null && row.role() == ClientCalls.Role.BUILDS ? new Value.Request() : Value.UNKNOWN;
            }
            Value created = new Value.New(className);
            // An anonymous class, as which Kotlin compiles some lambdas too, is made to be called back.
            if (type.isAnonymousClass() || type.isLocalClass()) {
                later.put(created, place);
            }
            return created;
        }

        @Override
        public void lambda(Value.Lambda lambda) {
            later.put(lambda, place);
        }

        @Override
        public Value call(Handle method, List<Value> operands, int line) {
            Value work = operands.isEmpty() ? Value.UNKNOWN : operands.get(operands.size() - 1);
            String called = method.getOwner() + "." + method.getName();
            if (called.equals("dev/transientretry/Steps.repeatable")) {
                later.remove(work);
            } else if (called.equals("dev/transientretry/Steps.once")) {
                Place inStep = new Place(place.path(), Reach.site(declaring.getName(), line), false);
                later.replace(work, inStep);
                if (!later.containsKey(work)) {
                    noteWrite(inStep, "work that cannot be read");
                }
            } else if (called.matches("java/util/concurrent/CompletableFuture\\.(supply|run)Async")
                    && operands.size() == 1) {
                later.replace(work, new Place(place.path(), place.step(), true));
            }
            return MethodScan.this.call(place, method, operands);
        }

        Value finish() {
            later.forEach((work, where) -> {
                if (work instanceof Value.Lambda lambda) {
                    boolean constructs = lambda.body().getTag() == Opcodes.H_NEWINVOKESPECIAL;
                    Value unused =
                            MethodScan.this.call(where, lambda.body(), constructs ? List.of() : lambda.captured());
                } else if (work instanceof Value.New created) {
                    Class<?> type = requireNonNull(code.ownClass(created.className()));
                    for (Method each : type.getDeclaredMethods()) {
                        int kind = Modifier.isStatic(each.getModifiers())
                                ? Opcodes.H_INVOKESTATIC
                                : Opcodes.H_INVOKEVIRTUAL;
                        Value unused = enter(
                                where,
                                type,
                                new Handle(
                                        kind,
                                        Type.getInternalName(type),
                                        each.getName(),
                                        Type.getMethodDescriptor(each),
                                        false),
                                List.of());
                    }
                }
            });
            return reader.returned();
        }
    }
}
