package dev.transientretry.spring.aop;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Task;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.site.ConfiguredSite;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The plan of one annotated method: its site, its fallbacks and its driver, all resolved ahead of the call. */
public final class RetriedMethod {

    final Fallbacks fallbacks;
    final boolean leavesCallersTransaction;
    private final AnnotatedMethod annotated;
    private final ConfiguredSite configured;
    private final RetrySite site;
    private final boolean stage;
    private final @Nullable MethodDriver driver;
    private final @Nullable CallStore store;

    RetriedMethod(
            AnnotatedMethod annotated,
            ConfiguredSite configured,
            Fallbacks fallbacks,
            @Nullable MethodDriver driver,
            @Nullable CallStore store) {
        this.annotated = annotated;
        this.configured = configured;
        this.site = configured.site();
        this.fallbacks = fallbacks;
        this.stage = annotated.returnsStage();
        this.driver = driver;
        this.store = store;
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

    @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"})
    @Nullable
    Object invoke(MethodCall call) throws Throwable {
        if (driver != null) {
            return driver.invoke(site, call);
        }
        if (stage) {
            return site.callAsync((Task<CompletionStage<Object>, ?>) (Task<?, ?>) call);
        }
        if (store != null && configured.effective().durable().enabled()) {
            call.storeWith(store.prepare(this, requireNonNull(call.target()), call.arguments()));
            try {
                return site.call(call);
            } finally {
                store.finished();
            }
        }
        return site.call(call);
    }
}
