package dev.transientretry.spring.site;

import dev.transientretry.internal.engine.Monitor;
import dev.transientretry.internal.engine.RetrySite;
import org.jspecify.annotations.Nullable;

/** A bean that watches every site, as the meters do. */
@FunctionalInterface
public interface SiteMonitors {

    /** Called once for each site, before its first call. The monitor outlives changes of policy. Null declines. */
    @Nullable
    Monitor monitor(RetrySite site);
}
