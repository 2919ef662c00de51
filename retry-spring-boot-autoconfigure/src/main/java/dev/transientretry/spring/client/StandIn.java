package dev.transientretry.spring.client;

import java.lang.reflect.Modifier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.RawTargetAccess;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.InfrastructureProxy;
import org.springframework.core.NativeDetector;
import org.springframework.util.ClassUtils;

/**
 * A proxy that takes the place of an object in order to watch it. As an {@link InfrastructureProxy} it shares the object's
 * transactions.
 */
public interface StandIn extends InfrastructureProxy, RawTargetAccess {

    /** Declared again, as Spring would otherwise answer with the proxy in place of its target. */
    @Override
    Object getWrappedObject();

    /** A proxy of the target's own class if that can be extended in full, or else of all its interfaces. */
    @SuppressWarnings("unchecked")
    static <T> T of(T target, MethodInterceptor interceptor) {
        ProxyFactory proxy = factoryFor(target.getClass());
        proxy.setTarget(target);
        proxy.addAdvice((MethodInterceptor)
                call -> call.getMethod().getName().equals("getWrappedObject") ? target : call.proceed());
        proxy.addAdvice(interceptor);
        return (T) proxy.getProxy(StandIn.class.getClassLoader());
    }

    /** Whether the object is a stand-in already, or this is a native image, which cannot make the proxies of a broker or a store. */
    static boolean isLeftAlone(Object target) {
        return target instanceof StandIn || NativeDetector.inNativeImage();
    }

    /** The makings of a proxy for objects of this class. */
    static ProxyFactory factoryFor(Class<?> type) {
        Class<?> own = ClassUtils.getUserClass(type);
        // A final method would run on the proxy's own fields, which are empty.
        boolean extensible = Modifier.isPublic(own.getModifiers())
                && !Modifier.isFinal(own.getModifiers())
                && Stream.of(own.getMethods())
                        .noneMatch(method -> Modifier.isFinal(method.getModifiers())
                                && !Modifier.isStatic(method.getModifiers())
                                && method.getDeclaringClass() != Object.class);
        ProxyFactory proxy =
                extensible ? new ProxyFactory() : new ProxyFactory(ClassUtils.getAllInterfacesForClass(type));
        proxy.addInterface(StandIn.class);
        proxy.setTargetClass(type);
        proxy.setProxyTargetClass(extensible);
        return proxy;
    }
}
