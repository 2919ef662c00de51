package dev.transientretry.spring.aop;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Idempotent;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Task;
import dev.transientretry.internal.engine.Reach;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.scan.CodeScanner;
import dev.transientretry.spring.site.ConfiguredSite;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/** The plan of one annotated method: its site, its fallbacks and its driver, all resolved ahead of the call. */
public final class RetriedMethod {

    final Fallbacks fallbacks;
    final boolean leavesCallersTransaction;
    final boolean mayTakeBuffer;
    private final boolean markedAsync;
    private final AnnotatedMethod annotated;
    private final ConfiguredSite configured;
    private final RetrySite site;
    private final boolean stage;
    private final @Nullable MethodDriver driver;
    private final @Nullable CallStore store;
    private final @Nullable CodeScanner scanner;

    /** What the method can reach depends on the clients in an object's fields, so it is kept for the latest object. */
    private record Scanned(WeakReference<@Nullable Object> target, Reach reach) {}

    private volatile @Nullable Scanned scanned;

    RetriedMethod(
            AnnotatedMethod annotated,
            ConfiguredSite configured,
            Fallbacks fallbacks,
            @Nullable MethodDriver driver,
            @Nullable CallStore store,
            @Nullable CodeScanner scanner) {
        this.scanner = scanner;
        this.annotated = annotated;
        this.configured = configured;
        this.site = configured.site();
        this.fallbacks = fallbacks;
        this.stage = annotated.returnsStage();
        this.driver = driver;
        this.store = store;
        this.mayTakeBuffer = annotated.parameterTypes().stream()
                .map(ResolvableType::toClass)
                .anyMatch(type -> type == Object.class || Buffer.class.isAssignableFrom(type));
        this.markedAsync = MethodChecks.has(annotated, Async.class.getName());
        this.leavesCallersTransaction = MethodChecks.leavesCallersTransaction(annotated);
    }

    /** The method and its annotation. */
    public AnnotatedMethod annotated() {
        return annotated;
    }

    /** The method's site and its policy. */
    public ConfiguredSite configured() {
        return configured;
    }

    @SuppressWarnings("ReferenceEquality") // Two equal beans may hold different clients.
    Reach reach(@Nullable Object target) {
        Scanned known = scanned;
        if (known == null || known.target().get() != target) {
            known = new Scanned(
                    new WeakReference<>(target),
                    scanner == null ? Reach.UNKNOWN : scanner.scan(annotated.method(), annotated.owner(), target));
            scanned = known;
        }
        return known.reach();
    }

    /** Warns if what the method can reach would stop every retry that its policy allows. */
    void warnOfUnwatchedWrite(Object target) {
        RetryPolicy policy = site.policy();
        if (scanner != null && policy.idempotent() != Idempotent.TRUE && policy.maxAttempts() > 1) {
            scanner.warnOfUnwatchedWrite(annotated.name(), annotated.method(), annotated.owner(), target);
        }
    }

    @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"})
    @Nullable
    Object invoke(MethodCall call) throws Throwable {
        if (driver != null) {
            return driver.invoke(site, call);
        }
        if (stage && markedAsync && call.advisors().stream().anyMatch(AsyncAnnotationAdvisor.class::isInstance)) {
            BorrowedThread thread = new BorrowedThread();
            call.retryOn(thread);
            return thread.serve(site.callAsync((Task<CompletionStage<Object>, ?>) (Task<?, ?>) call));
        }
        if (stage) {
            return site.callAsync((Task<CompletionStage<Object>, ?>) (Task<?, ?>) call);
        }
        if (store != null && configured.effective().durable().enabled()) {
            call.storeWith(store.prepare(this, requireNonNull(call.target()), call.arguments()));
            try {
                return site.callDurably(call);
            } finally {
                store.finished();
            }
        }
        return site.call(call);
    }
}
