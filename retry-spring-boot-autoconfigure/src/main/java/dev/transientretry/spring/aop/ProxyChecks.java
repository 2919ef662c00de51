package dev.transientretry.spring.aop;

import static java.util.Objects.requireNonNull;

import dev.transientretry.spring.mistakes.Mistakes;
import dev.transientretry.spring.mistakes.StartupCheck;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Plans every annotated method at start-up, and reports those that calls would not reach. */
final class ProxyChecks implements StartupCheck {

    private static final Log LOG = LogFactory.getLog(ProxyChecks.class);
    private static final String WEAVE = ", or set transient-retry.mode: aspectj and weave.";

    private final ConfigurableListableBeanFactory beans;
    private final RetryAnnotations annotations;
    private final MethodRegistry methods;
    private final boolean weaving;
    private final boolean classProxies;

    ProxyChecks(
            ConfigurableListableBeanFactory beans,
            RetryAnnotations annotations,
            MethodRegistry methods,
            boolean weaving,
            boolean classProxies) {
        this.beans = beans;
        this.annotations = annotations;
        this.methods = methods;
        this.weaving = weaving;
        this.classProxies = classProxies;
    }

    static boolean cannotBeSubclassed(Class<?> type) {
        return Modifier.isFinal(type.getModifiers()) && !Proxy.isProxyClass(type) && !ClassUtils.isLambdaClass(type);
    }

    @Override
    public void check(Mistakes mistakes) {
        Set<Class<?>> seen = new LinkedHashSet<>();
        List<Runnable> scans = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            // Lazy and prototype beans are judged by their declared type, and stay unmade.
            boolean made = beans.containsSingleton(name) && !beans.isFactoryBean(name);
            Object bean = made ? beans.getSingleton(name) : null;
            Class<?> type = bean != null ? classBehind(bean) : beans.getType(name, false);
            if (type != null && annotations.mentions(type)) {
                for (RetriedMethod plan : methods.of(type, mistakes)) {
                    if (bean != null) {
                        scans.add(() -> plan.warnOfUnwatchedWrite(bean));
                    }
                }
                annotations.in(type).forEach(each -> checkReach(each, type, bean, mistakes));
                annotations.in(type).forEach(each -> checkLock(each, bean, mistakes));
                seen.add(ClassUtils.getUserClass(type));
            }
        }
        seen.forEach(type -> SelfCalls.in(type, annotations.in(type), weaving).forEach(LOG::warn));
        if (!scans.isEmpty() && mistakes.isEmpty()) {
            Thread scanner = new Thread(() -> scans.forEach(Runnable::run), "transient-retry-scan");
            scanner.setDaemon(true);
            scanner.start();
        }
    }

    /** The class of the object that the retry advice calls. */
    private static Class<?> classBehind(Object bean) {
        Object target = bean;
        while (RetryAdvisor.advises(target) && AopProxyUtils.getSingletonTarget(target) != null) {
            target = requireNonNull(AopProxyUtils.getSingletonTarget(target));
        }
        return target.getClass();
    }

    private void checkReach(AnnotatedMethod retried, Class<?> type, @Nullable Object bean, Mistakes mistakes) {
        Method method = retried.method();
        int modifiers = method.getModifiers();
        if (weaving && WovenCalls.reaches(method)) {
            if (!WovenCalls.isWoven(method.getDeclaringClass())) {
                mistakes.add(
                        method.getDeclaringClass().getName(),
                        "transient-retry.mode is aspectj, but the class has not been woven",
                        "Weave at compile time with aspectj-maven-plugin, or start the JVM with -javaagent:aspectjweaver.jar; or use mode: proxy.");
            }
            if (Modifier.isPrivate(modifiers) || Modifier.isStatic(modifiers)) {
                return;
            }
        }
        boolean byInterface =
                bean != null ? AopUtils.isJdkDynamicProxy(bean) : !classProxies && type.getInterfaces().length > 0;
        boolean hidden = !Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass()
                        .getPackageName()
                        .equals(retried.owner().getPackageName());
        if (Modifier.isPrivate(modifiers) || Modifier.isStatic(modifiers) || hidden) {
            String what = Modifier.isStatic(modifiers)
                    ? "static"
                    : Modifier.isPrivate(modifiers) ? "private" : "package-private, inherited";
            mistakes.add(
                    retried.place(),
                    "a proxy cannot reach a " + what + " method",
                    "Make it a public instance method that another bean calls" + WEAVE);
        } else if (byInterface) {
            if (!method.getDeclaringClass().isInterface()
                    && !isOnAnInterface(method, type)
                    && !(weaving && WovenCalls.reaches(method))) {
                mistakes.add(
                        retried.place(),
                        "the bean is proxied by its interfaces, and none declares this method",
                        "Add it to an interface, or set spring.aop.proxy-target-class: true.");
            }
        } else if (cannotBeSubclassed(type) || Modifier.isFinal(modifiers)) {
            mistakes.add(
                    retried.place(),
                    "a proxy cannot reach a final " + (Modifier.isFinal(modifiers) ? "method" : "class"),
                    "Remove final; in Kotlin, mark it open or use the kotlin-spring plug-in.");
        } else if (bean != null && !RetryAdvisor.advises(bean)) {
            // Only a warning, since a test's mock of the bean looks the same.
            LOG.warn(retried.place()
                    + " is not retried: its bean got no proxy, as it was registered ready-made or was made before proxies could be. "
                    + "Declare it as an ordinary bean, and inject it into any BeanPostProcessor with @Lazy.");
        }
    }

    /** Inside the retry, ShedLock skips an attempt while its lock is held, and the skipped attempt looks like a success. */
    private static void checkLock(AnnotatedMethod retried, @Nullable Object bean, Mistakes mistakes) {
        if (bean instanceof Advised proxy
                && MethodChecks.has(retried, "net.javacrumbs.shedlock.spring.annotation.SchedulerLock")
                && Stream.of(proxy.getAdvisors())
                        .dropWhile(advisor -> !(advisor instanceof RetryAdvisor))
                        .anyMatch(
                                advisor -> advisor.getClass().getName().endsWith(".MethodProxyScheduledLockAdvisor"))) {
            mistakes.add(
                    retried.place(),
                    "its @SchedulerLock is taken inside the retry, so an attempt that the lock skips would count as a success",
                    "Write @EnableSchedulerLock(order = 0), so that the lock is held for the whole call.");
        }
    }

    private static boolean isOnAnInterface(Method method, Class<?> type) {
        return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                .anyMatch(each -> RetryAnnotations.declarations(each, method, type)
                        .findAny()
                        .isPresent());
    }
}
