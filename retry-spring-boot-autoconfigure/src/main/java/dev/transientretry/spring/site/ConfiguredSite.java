package dev.transientretry.spring.site;

import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.Monitor;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.config.Policies;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.List;
import java.util.function.BiConsumer;

/** A site whose policy comes from the environment, and changes with it. */
public final class ConfiguredSite {

    private final String policyName;
    private final Policies.Overrides overrides;
    private final BiConsumer<EffectivePolicy, Mistakes> check;
    private final RetrySite site;
    private final List<Monitor> monitors;
    private volatile EffectivePolicy effective;

    ConfiguredSite(
            String policyName,
            Policies.Overrides overrides,
            BiConsumer<EffectivePolicy, Mistakes> check,
            EffectivePolicy effective,
            RetrySite site,
            List<Monitor> monitors) {
        this.policyName = policyName;
        this.overrides = overrides;
        this.check = check;
        this.site = site;
        this.monitors = monitors;
        this.effective = effective;
        adopt(effective);
    }

    /** The site that runs the calls. */
    public RetrySite site() {
        return site;
    }

    /** The policy now in effect, with the annotation's attributes merged in. */
    public EffectivePolicy effective() {
        return effective;
    }

    /** Works out the site's policy under other properties, without taking it on. */
    EffectivePolicy propose(Policies policies, Mistakes mistakes) {
        EffectivePolicy proposed = policies.resolve(policyName, overrides, mistakes);
        check.accept(proposed, mistakes);
        return proposed;
    }

    void adopt(EffectivePolicy next) {
        RetryPolicy.Builder policy = next.policy().toBuilder();
        monitors.forEach(policy::listener);
        site.update(policy.build());
        effective = next;
    }
}
