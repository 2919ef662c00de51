package dev.transientretry.spring.durable.replay;

import dev.transientretry.Idempotent;
import dev.transientretry.Task;
import dev.transientretry.internal.engine.Operation;
import dev.transientretry.spring.aop.AnnotatedMethod;
import dev.transientretry.spring.aop.MethodRegistry;
import dev.transientretry.spring.aop.RetriedMethod;
import dev.transientretry.spring.durable.format.ArgumentCodec;
import dev.transientretry.spring.durable.format.CallRecord;
import dev.transientretry.spring.durable.format.CallRecord.Address;
import dev.transientretry.spring.durable.format.Codecs;
import dev.transientretry.spring.durable.format.UnfitException;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the method that a stored call is for. The stored names select among annotated methods, and load nothing. */
public final class Resolver {

    /** A stored call that is ready to run. */
    record Resolved(RetriedMethod method, Task<?, ?> attempt) {}

    private record Known(Receiver receiver, List<RetriedMethod> methods) {}

    private final ConfigurableListableBeanFactory beans;
    private final MethodRegistry methods;
    private final Codecs codecs;
    private final Map<String, Known> singletons = new ConcurrentHashMap<>();

    public Resolver(ConfigurableListableBeanFactory beans, MethodRegistry methods, Codecs codecs) {
        this.beans = beans;
        this.methods = methods;
        this.codecs = codecs;
    }

    public static Address address(String bean, RetriedMethod method, ArgumentCodec codec) {
        AnnotatedMethod annotated = method.annotated();
        return new Address(bean, annotated.owner().getName(), annotated.method().getName(), codec.typeNames());
    }

    /**
     * Resolves a call.
     *
     * @throws UnfitException if its bean, its method or its arguments no longer fit the application
     */
    Resolved resolve(CallRecord call) {
        Address address = call.address();
        Known bean = bean(address);
        RetriedMethod method = bean.methods().stream()
                .filter(each -> each.annotated().method().getName().equals(address.method()))
                .filter(each -> address(address.bean(), each, codecs.of(each)).equals(address))
                .findFirst()
                .orElseThrow(() -> UnfitException.here(
                        "the bean " + address.bean() + " has no annotated method " + address.type() + "."
                                + address.method() + "(" + String.join(", ", address.parameters()) + ")",
                        address.route(),
                        null));
        // A policy that is no longer durable still finishes its calls, but only if that is safe.
        if (!method.annotated().isVoid() || method.configured().site().policy().idempotent() != Idempotent.TRUE) {
            throw UnfitException.here("its method is no longer void and idempotent", address.route(), null);
        }
        @Nullable Object[] arguments;
        try {
            arguments = codecs.of(method).read(call.arguments());
        } catch (UnfitException misfit) {
            // The method's other calls may still fit, so this one gets a route of its own.
            throw UnfitException.here(
                    String.valueOf(misfit.getMessage()), address.route() + "-misfit", misfit.getCause());
        }
        Operation<@Nullable Object, Throwable> attempt =
                () -> bean.receiver().invoke(method.annotated().method(), arguments);
        return new Resolved(method, attempt);
    }

    private Known bean(Address address) {
        String name = address.bean();
        if (BeanFactoryUtils.isFactoryDereference(name) || !beans.containsBean(name)) {
            throw UnfitException.here("there is no bean " + name, address.route(), null);
        }
        Object bean = beans.getBean(name);
        Known known = singletons.get(name);
        if (known == null || !known.receiver().isFor(bean)) {
            Receiver receiver = new Receiver(bean);
            known = new Known(receiver, methods.of(receiver.type(), new Mistakes()));
            if (beans.isSingleton(name)) {
                singletons.put(name, known);
            }
        }
        return known;
    }
}
