package dev.transientretry.spring.reactor;

import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.aop.AnnotatedMethod;
import dev.transientretry.spring.aop.MethodCall;
import dev.transientretry.spring.aop.MethodDriver;
import dev.transientretry.spring.client.Mocks;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Retries methods that return a {@link Mono} or a {@link Flux}. */
final class PublisherDriver implements MethodDriver {

    @Override
    public boolean supports(AnnotatedMethod method) {
        Class<?> type = method.returnType().toClass();
        return type == Mono.class || type == Flux.class;
    }

    @Override
    public Object invoke(RetrySite site, MethodCall call) {
        Class<?> declared = call.method().method().getReturnType();
        boolean many = declared == Flux.class
                || (declared != Mono.class && call.method().returnType().toClass() == Flux.class);
        Object target = call.target();
        if (target != null && Mocks.isMockOrSpy(target)) {
            // Mockito stubs and verifies at the moment of the call, so a spy cannot wait for a subscriber.
            call.callAhead();
        }
        return many ? RetriedPublishers.flux(site, call) : RetriedPublishers.mono(site, call);
    }
}
