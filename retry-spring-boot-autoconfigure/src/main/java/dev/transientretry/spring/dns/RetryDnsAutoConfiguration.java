package dev.transientretry.spring.dns;

import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.mistakes.StartupCheck;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;

/** Warns of a JVM that keeps addresses too long. */
@AutoConfiguration
@ConditionalOnRetryEnabled
public final class RetryDnsAutoConfiguration {

    RetryDnsAutoConfiguration() {}

    @Bean
    StartupCheck transientRetryDnsCheck() {
        return mistakes -> DnsCache.warnIfAddressesAreKeptLong();
    }
}
