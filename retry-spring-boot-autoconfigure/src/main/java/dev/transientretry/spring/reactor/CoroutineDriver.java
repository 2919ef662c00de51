package dev.transientretry.spring.reactor;

import static java.util.Objects.requireNonNull;

import dev.transientretry.RetryContext;
import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spring.aop.AnnotatedMethod;
import dev.transientretry.spring.aop.MethodCall;
import dev.transientretry.spring.aop.MethodDriver;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.ThreadContextElement;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;

/**
 * Retries {@code suspend} functions. Spring AOP turns a call of one into a {@code Mono} and awaits the one that we
 * return, so all that is left to do is to keep the attempt bound to whichever thread the coroutine resumes on.
 */
final class CoroutineDriver implements MethodDriver {

    @Override
    public boolean supports(AnnotatedMethod method) {
        return KotlinDetector.isSuspendingFunction(method.method());
    }

    @Override
    public Object invoke(RetrySite site, MethodCall call) {
        @Nullable Object[] arguments = call.arguments();
        Continuation<?> caller = (Continuation<?>) requireNonNull(arguments[arguments.length - 1]);
        return RetriedPublishers.mono(
                site,
                call.withLastArgument(() -> new AttemptContinuation(
                        caller, AttemptBinding.current(), site.runtime().captureContext())));
    }

    /** Spring takes only the context from the continuation that it passes on. */
    private record AttemptContinuation(
            Continuation<?> caller, @Nullable RetryContext attempt, CallerContext context)
            implements Continuation<Object> {

        @Override
        public CoroutineContext getContext() {
            return caller.getContext().plus(new Binding(attempt, context));
        }

        @Override
        public void resumeWith(Object result) {
            throw new IllegalStateException("The caller is resumed by the proxy, not by an attempt");
        }
    }

    private static final class Binding extends AbstractCoroutineContextElement
            implements ThreadContextElement<Runnable> {

        private static final CoroutineContext.Key<Binding> KEY = new CoroutineContext.Key<>() {};

        private final @Nullable RetryContext attempt;
        private final CallerContext caller;

        Binding(@Nullable RetryContext attempt, CallerContext caller) {
            super(KEY);
            this.attempt = attempt;
            this.caller = caller;
        }

        @Override
        public Runnable updateThreadContext(CoroutineContext context) {
            Runnable leave = caller.enterAlone();
            RetryContext previous = AttemptBinding.bind(attempt);
            return () -> {
                AttemptBinding.bind(previous);
                leave.run();
            };
        }

        @Override
        public void restoreThreadContext(CoroutineContext context, Runnable restore) {
            restore.run();
        }
    }
}
