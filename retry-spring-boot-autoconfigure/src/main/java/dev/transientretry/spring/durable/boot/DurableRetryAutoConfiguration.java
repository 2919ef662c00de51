package dev.transientretry.spring.durable.boot;

import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.spring.aop.CallStore;
import dev.transientretry.spring.aop.MethodRegistry;
import dev.transientretry.spring.aop.RetryAopAutoConfiguration;
import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.durable.CallTraces;
import dev.transientretry.spring.durable.StoredCalls;
import dev.transientretry.spring.durable.admission.CallsInFlight;
import dev.transientretry.spring.durable.admission.DurableStore;
import dev.transientretry.spring.durable.format.Codecs;
import dev.transientretry.spring.durable.replay.MicrometerCallTraces;
import dev.transientretry.spring.durable.replay.Pacing;
import dev.transientretry.spring.durable.replay.ReplayScheduler;
import dev.transientretry.spring.durable.replay.ReplayTracing;
import dev.transientretry.spring.durable.replay.Replayer;
import dev.transientretry.spring.durable.replay.Resolver;
import dev.transientretry.spring.durable.store.Backlog;
import dev.transientretry.spring.durable.store.CallsInTable;
import dev.transientretry.spring.durable.store.Database;
import dev.transientretry.spring.durable.store.Storage;
import dev.transientretry.spring.durable.store.StoreLog;
import dev.transientretry.spring.mistakes.Mistakes;
import dev.transientretry.spring.mistakes.StartupCheck;
import dev.transientretry.spring.site.SiteRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.tracing.Tracer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.Environment;

/** Durable retry, if db-scheduler, Spring JDBC and Jackson 3 are present. It stays idle until a policy is durable. */
@AutoConfiguration(after = RetryAopAutoConfiguration.class)
@ConditionalOnClass(
        name = {
            "com.github.kagkarlsson.scheduler.Scheduler",
            "org.springframework.jdbc.core.RowMapper",
            "tools.jackson.databind.json.JsonMapper"
        })
@ConditionalOnRetryEnabled
@ImportRuntimeHints(StoredTypeHints.Script.class)
public final class DurableRetryAutoConfiguration {

    DurableRetryAutoConfiguration() {}

    @Bean
    Storage transientRetryStorage(
            ConfigurableListableBeanFactory beans,
            SiteRegistry sites,
            Environment environment,
            ObjectProvider<Backlog.Watcher> watchers) {
        Backlog backlog = new Backlog((policy, tally) -> watchers.forEach(watcher -> watcher.watch(policy, tally)));
        return new Storage(beans, sites.global().store(), environment.getProperty("spring.application.name"), backlog);
    }

    /** Flyway and Liquibase go first: they may create the table, and they refuse a schema that is not empty. */
    @Bean(Storage.DATABASE_BEAN)
    @Lazy
    @DependsOnDatabaseInitialization
    Database transientRetryDatabase(Storage storage) {
        return storage.connect();
    }

    @Bean
    StartupCheck transientRetryStoreChecks(SiteRegistry sites, Storage storage) {
        return mistakes -> {

            // A lazy bean may hide its durable methods behind an interface, and their calls must still be replayed.
            boolean declared = sites.policies().all().values().stream()
                    .anyMatch(policy -> policy.durable().enabled());
            if (declared && storage.dataSourceName(new Mistakes()) != null) {
                storage.open(mistakes);
            }
        };
    }

    @Bean
    StoreLog transientRetryStoreLog(RetryRuntime runtime) {
        return new StoreLog(runtime);
    }

    @Bean
    ReplayTracing transientRetryStoreTraces(ObjectProvider<CallTraces> traces, StoreLog log) {
        return new ReplayTracing(traces, log);
    }

    @Bean
    Codecs transientRetryCodecs(Storage storage) {
        return new Codecs(storage.settings());
    }

    @Bean
    Pacing transientRetryPacing(SiteRegistry sites, RetryRuntime runtime) {
        return new Pacing(sites, runtime);
    }

    @Bean
    CallsInFlight transientRetryCallsInFlight(Storage storage) {
        return new CallsInFlight(storage.shutdownTime());
    }

    @Bean
    CallStore transientRetryCallStore(
            ConfigurableListableBeanFactory beans,
            Storage storage,
            Codecs codecs,
            Pacing pacing,
            ReplayTracing traces,
            CallsInFlight inFlight,
            StoreLog log) {
        return new DurableStore(beans, storage, codecs, pacing, traces, inFlight, log);
    }

    @Bean
    ReplayScheduler transientRetryReplayScheduler(
            ConfigurableListableBeanFactory beans,
            MethodRegistry methods,
            Storage storage,
            Codecs codecs,
            Pacing pacing,
            ReplayTracing traces,
            StoreLog log) {
        Replayer replayer = new Replayer(storage, new Resolver(beans, methods, codecs), pacing, traces, log);
        return new ReplayScheduler(storage, replayer, log);
    }

    @Bean
    ApplicationListener<ContextClosedEvent> transientRetryReplaysEnd(
            ApplicationContext context, ReplayScheduler scheduler, CallsInFlight inFlight) {
        return new ReplaysEnd(context, scheduler, inFlight);
    }

    @Bean
    StoredCalls transientRetryStoredCalls(Storage storage) {
        return new CallsInTable(storage);
    }

    private record ReplaysEnd(ApplicationContext context, ReplayScheduler scheduler, CallsInFlight inFlight)
            implements ApplicationListener<ContextClosedEvent>, PriorityOrdered {

        @Override
        public void onApplicationEvent(ContextClosedEvent event) {
            if (event.getApplicationContext().equals(context)) {
                scheduler.beginClosing();
                inFlight.beginClosing();
            }
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static class Meters {

        @Bean
        Backlog.Watcher transientRetryStoreMeters(ObjectProvider<MeterRegistry> registries) {
            return new StoreMeters(registries);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Tracer.class)
    static class Tracing {

        @Bean
        @ConditionalOnMissingBean
        CallTraces transientRetryCallTraces(ObjectProvider<Tracer> tracers) {
            return new MicrometerCallTraces(tracers);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Actuator {

        @Bean
        @ConditionalOnAvailableEndpoint
        StoreEndpoint transientRetryStoreEndpoint(StoredCalls calls) {
            return new StoreEndpoint(calls);
        }
    }
}
