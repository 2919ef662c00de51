package dev.transientretry.spring.dns;

import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.mistakes.StartupCheck;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Checks the {@code dns} keys, and warns of a JVM that keeps addresses too long. */
@AutoConfiguration
@ConditionalOnRetryEnabled
public final class RetryDnsAutoConfiguration {

    RetryDnsAutoConfiguration() {}

    @Bean
    StartupCheck transientRetryDnsCheck(Environment environment) {
        return mistakes -> {
            DnsCache unused = new DnsCache(environment, mistakes);
            DnsCache.warnIfAddressesAreKeptLong();
        };
    }
}
