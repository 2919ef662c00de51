package dev.transientretry.spring.aop;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.mistakes.Mistakes;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ReflectiveMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** The fallback overloads of one method. */
final class Fallbacks {

    static final Fallbacks NONE = new Fallbacks(List.of());

    /** Where an overload takes the failure, in the order of preference. */
    enum Form {
        NO_FAILURE,
        FAILURE_LAST,
        FAILURE_FIRST,
        FAILURE_ALONE
    }

    /**
     * One overload.
     *
     * @param takes the failures that it takes; null if it takes none, and so serves any
     * @param transactional whether the method itself says so. Its class's word would make it need the database that may have just failed
     */
    record Overload(Method method, Form form, @Nullable Class<?> takes, boolean transactional) {

        /** The types in which it takes the call's arguments; empty if it takes none of them. */
        private List<Class<?>> argumentTypes() {
            List<Class<?>> types = new ArrayList<>(List.of(method.getParameterTypes()));
            if (form != Form.NO_FAILURE) {
                types.remove(failureAt(types.size() - 1));
            }
            return form == Form.FAILURE_ALONE ? List.of() : types;
        }

        /** Its place among so many other arguments, of which a suspend function's continuation stays the last. */
        private int failureAt(int others) {
            return form != Form.FAILURE_LAST ? 0 : others - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0);
        }

        /** Runs it on the bean itself, so that its value is not cached and it is not retried. Only its own transaction applies. */
        @Nullable
        Object invoke(MethodCall call, @Nullable Throwable failure) throws Throwable {
            List<@Nullable Object> all = new ArrayList<>(Arrays.asList(call.arguments()));
            if (form == Form.FAILURE_ALONE) {
                all.subList(0, all.size() - (KotlinDetector.isSuspendingFunction(method) ? 1 : 0))
                        .clear();
            }
            if (form != Form.NO_FAILURE) {
                all.add(failureAt(all.size()), failure);
            }
            // A class proxy has no state of its own, and a private method called on it would see empty fields.
            Object bean = call.target();
            while (AopUtils.isCglibProxy(bean) && AopProxyUtils.getSingletonTarget(requireNonNull(bean)) != null) {
                bean = AopProxyUtils.getSingletonTarget(requireNonNull(bean));
            }
            if (bean == null || !transactional) {
                return AopUtils.invokeJoinpointUsingReflection(bean, method, all.toArray());
            }
            List<Object> transactions = call.advisors().stream()
                    .<Object>map(Advisor::getAdvice)
                    .filter(advice -> advice.getClass().getName().endsWith(".TransactionInterceptor"))
                    .toList();
            return new ReflectiveMethodInvocation(
                    bean, bean, method, all.toArray(), bean.getClass(), transactions) {}.proceed();
        }
    }

    private final List<Overload> overloads;

    private Fallbacks(List<Overload> overloads) {
        this.overloads = overloads;
    }

    static Fallbacks of(AnnotatedMethod retried, List<AnnotatedMethod> inSameClass, Mistakes mistakes) {
        String name = retried.annotation().fallback();
        if (name.isEmpty()) {
            return NONE;
        }
        List<Method> others = RetryAnnotations.methods(retried.owner()).stream()
                .filter(each -> !each.equals(retried.method()))
                .toList();
        List<Method> named =
                others.stream().filter(each -> sourceName(each).equals(name)).toList();
        List<Overload> overloads = new ArrayList<>();
        List<Method> unfit = new ArrayList<>();
        for (Method candidate : named) {
            Overload overload = matchParameters(retried, candidate);
            if (overload != null && returnsWhatIsNeeded(retried, candidate)) {
                overloads.add(overload);
            } else if (!servesAnother(candidate, retried, inSameClass)) {
                if (overload != null) {
                    mistakes.add(
                            retried.place(),
                            "its fallback " + name + " returns "
                                    + ResolvableType.forMethodReturnType(candidate, retried.owner()),
                            accepted(retried));
                    return NONE;
                }
                unfit.add(candidate);
            }
        }
        if (named.isEmpty()) {
            String near = Mistakes.nearest(
                            name, others.stream().map(Fallbacks::sourceName).toList())
                    .map(each -> "Did you mean " + each + "? ")
                    .orElse("");
            mistakes.add(retried.place(), "there is no fallback method '" + name + "'", near + accepted(retried));
        } else if (overloads.isEmpty()) {
            mistakes.add(
                    retried.place(), "no fallback method '" + name + "' has parameters that fit", accepted(retried));
        } else if (!unfit.isEmpty()) {
            mistakes.add(
                    retried.place(),
                    "the fallback " + new AnnotatedMethod(unfit.get(0), retried.owner(), retried.annotation()).place()
                            + " fits no annotated method, so it would never run",
                    accepted(retried) + " Or rename it.");
        }
        return new Fallbacks(overloads.stream()
                .filter(each -> overloads.stream().noneMatch(other -> isNarrower(other, each)))
                .toList());
    }

    /** The name as it was written. Kotlin adds to that of an internal function, and of one that takes a value class. */
    static String sourceName(Method method) {
        return KotlinDetector.isKotlinType(method.getDeclaringClass())
                ? method.getName().replaceFirst("[-$].*", "")
                : method.getName();
    }

    private static boolean servesAnother(Method candidate, AnnotatedMethod retried, List<AnnotatedMethod> all) {
        return all.stream()
                .anyMatch(other -> !other.method().equals(retried.method())
                        && (other.method().equals(candidate)
                                || (other.annotation()
                                                .fallback()
                                                .equals(retried.annotation().fallback())
                                        && matchParameters(other, candidate) != null
                                        && returnsWhatIsNeeded(other, candidate))));
    }

    /** Of two overloads that take the same failures, the one with narrower parameters wins, as in a call. */
    private static boolean isNarrower(Overload one, Overload other) {
        List<Class<?>> narrow = one.argumentTypes();
        List<Class<?>> wide = other.argumentTypes();
        if (!Objects.equals(one.takes(), other.takes())) {
            return false;
        } else if (narrow.size() != wide.size() || narrow.equals(wide)) {
            return one.form().compareTo(other.form()) < 0;
        }
        return IntStream.range(0, narrow.size())
                .allMatch(i -> wide.get(i).isAssignableFrom(narrow.get(i))
                        || (narrow.get(i).isPrimitive() && ClassUtils.isAssignable(wide.get(i), narrow.get(i))));
    }

    /** The overload with the narrowest type that the failure has, or else the one that takes no failure. */
    @Nullable
    Overload choose(@Nullable Throwable failure) {
        Overload best = null;
        for (Overload each : overloads) {
            boolean serves = each.takes() == null || each.takes().isInstance(failure);
            if (serves
                    && (best == null
                            || best.takes() == null
                            || (each.takes() != null && best.takes().isAssignableFrom(each.takes())))) {
                best = each;
            }
        }
        return best;
    }

    List<Method> methods() {
        return overloads.stream().map(Overload::method).toList();
    }

    private static @Nullable Overload matchParameters(AnnotatedMethod retried, Method candidate) {
        List<ResolvableType> given = ownParameters(retried, retried.method());
        List<ResolvableType> taken = ownParameters(retried, candidate);
        if (KotlinDetector.isSuspendingFunction(candidate) != KotlinDetector.isSuspendingFunction(retried.method())) {
            return null;
        }
        for (Form form : taken.isEmpty() ? new Form[] {Form.NO_FAILURE} : Form.values()) {
            List<ResolvableType> rest = new ArrayList<>(taken);
            Class<?> takes = form == Form.NO_FAILURE
                    ? null
                    : rest.remove(form == Form.FAILURE_LAST ? rest.size() - 1 : 0)
                            .toClass();
            List<ResolvableType> passed = form == Form.FAILURE_ALONE ? List.of() : given;
            if ((takes == null || Throwable.class.isAssignableFrom(takes))
                    && rest.size() == passed.size()
                    && IntStream.range(0, rest.size()).allMatch(i -> accepts(rest.get(i), passed.get(i)))) {
                return new Overload(candidate, form, takes, MethodChecks.isTransactional(candidate));
            }
        }
        return null;
    }

    private static boolean returnsWhatIsNeeded(AnnotatedMethod retried, Method candidate) {
        AnnotatedMethod fallback = new AnnotatedMethod(candidate, retried.owner(), retried.annotation());
        // Kotlin's Nothing is compiled to Void, or in a suspend function to a wildcard.
        if (KotlinDetector.isKotlinType(candidate.getDeclaringClass())
                && (KotlinDetector.isSuspendingFunction(candidate)
                        ? fallback.resultType().resolve() == null
                        : candidate.getReturnType() == Void.class)) {
            return true;
        }
        return KotlinDetector.isSuspendingFunction(candidate)
                ? accepts(retried.resultType(), fallback.resultType())
                : accepts(retried.returnType(), fallback.returnType());
    }

    /** Where a type variable stays open, as a generic method's does, the erased types have to do. */
    private static boolean accepts(ResolvableType needed, ResolvableType offered) {
        boolean open = needed.resolve() == null
                || offered.resolve() == null
                || needed.hasUnresolvableGenerics()
                || offered.hasUnresolvableGenerics();
        return open
                ? ClassUtils.isAssignable(needed.toClass(), offered.toClass())
                : needed.isAssignableFrom(offered) || offered.toString().equals(needed.toString());
    }

    /** Without the continuation of a suspending function. */
    private static List<ResolvableType> ownParameters(AnnotatedMethod retried, Method method) {
        List<ResolvableType> all = retried.parameterTypes(method);
        return KotlinDetector.isSuspendingFunction(method) ? all.subList(0, all.size() - 1) : all;
    }

    private static String accepted(AnnotatedMethod retried) {
        List<String> parameters = ownParameters(retried, retried.method()).stream()
                .map(ResolvableType::toString)
                .toList();
        String returned = KotlinDetector.isSuspendingFunction(retried.method())
                ? "suspend " + retried.resultType()
                : retried.returnType().toString();
        String start = returned + " " + retried.annotation().fallback() + "(" + String.join(", ", parameters);
        return "Declare " + start + ") or " + start + (parameters.isEmpty() ? "" : ", ")
                + "Throwable); any subclass of Throwable will do, and it may also come first or alone.";
    }
}
