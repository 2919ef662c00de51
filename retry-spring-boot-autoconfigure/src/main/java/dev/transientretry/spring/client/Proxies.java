package dev.transientretry.spring.client;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Modifier;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.springframework.cglib.proxy.Callback;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ClassUtils;

/**
 * Makes proxies of short-lived objects, for which a {@link StandIn} would cost too much. None is a proxy of the JDK's: Spring Data
 * MongoDB takes such a one for its own, and then leaves it out of the transaction.
 */
final class Proxies {

    private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

    private static final ClassValue<Class<?>> BY_INTERFACES =
            generated((proxy, type) -> proxy.setInterfaces(ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                    .flatMap(Proxies::nearestPublic)
                    .distinct()
                    .toArray(Class<?>[]::new)));
    private static final ClassValue<Class<?>> SUBCLASSES = generated(Enhancer::setSuperclass);

    /** Gives the generated classes a package that they can be defined in. */
    static class Base {}

    private Proxies() {}

    /** A proxy that a method with this return type can return in place of the target. */
    static Object of(Class<?> declared, Object target, InvocationHandler handler) {

        Class<?> type = declared.isInterface() ? BY_INTERFACES.get(target.getClass()) : SUBCLASSES.get(declared);
        Factory proxy = (Factory) OBJENESIS.newInstance(type);
        proxy.setCallbacks(new Callback[] {(org.springframework.cglib.proxy.InvocationHandler) handler::invoke});
        return proxy;
    }

    private static ClassValue<Class<?>> generated(BiConsumer<Enhancer, Class<?>> shape) {
        return new ClassValue<>() {
            @Override
            protected Class<?> computeValue(Class<?> type) {
                Enhancer proxy = new Enhancer();
                proxy.setSuperclass(Base.class);
                proxy.setCallbackType(org.springframework.cglib.proxy.InvocationHandler.class);
                shape.accept(proxy, type);
                return proxy.createClass();
            }
        };
    }

    private static Stream<Class<?>> nearestPublic(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                ? Stream.of(type)
                : Stream.of(type.getInterfaces()).flatMap(Proxies::nearestPublic);
    }
}
