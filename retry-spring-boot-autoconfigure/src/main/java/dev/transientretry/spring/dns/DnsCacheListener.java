package dev.transientretry.spring.dns;

import dev.transientretry.spring.config.Settings;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;

/** Applies the keys as soon as the configuration has been read, ahead of logging, which may look up a name. */
final class DnsCacheListener implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        // A bad value is reported later, with all other mistakes.
        DnsCache.apply(Settings.read(event.getEnvironment()).global().dns());
    }

    @Override
    public int getOrder() {
        return LoggingApplicationListener.DEFAULT_ORDER - 1;
    }
}
