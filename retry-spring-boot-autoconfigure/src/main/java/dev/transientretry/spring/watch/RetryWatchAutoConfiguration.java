package dev.transientretry.spring.watch;

import dev.transientretry.spring.client.ClientHints;
import dev.transientretry.spring.client.StandIn;
import dev.transientretry.spring.config.ConditionalOnRetryEnabled;
import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.scan.CodeScanner;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Watches the application's clients for effects that a retry must not repeat. */
@AutoConfiguration
@ConditionalOnRetryEnabled
@ImportRuntimeHints(ClientHints.class)
public final class RetryWatchAutoConfiguration {

    RetryWatchAutoConfiguration() {}

    @Bean
    static Watchers transientRetryWatchers(ConfigurableListableBeanFactory beans, Environment environment) {
        return new Watchers(
                beans, Settings.read(environment).global().watchers().disabled());
    }

    @Bean
    CodeScanner transientRetryCodeScanner(ConfigurableListableBeanFactory beans, Watchers watchers) {
        return new CodeScanner(beans, watchers::watches);
    }

    /** Boot's pool meters read a private field of the pool, which a stand-in does not have. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(DataSourcePoolMetadataProvider.class)
    static class PoolMeters {

        @Bean
        static BeanPostProcessor transientRetryPoolMeters() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    return bean instanceof DataSourcePoolMetadataProvider provider
                                    && ClassUtils.isLambdaClass(bean.getClass())
                            ? (DataSourcePoolMetadataProvider)
                                    source -> provider.getDataSourcePoolMetadata(unwatched(source))
                            : bean;
                }
            };
        }

        private static DataSource unwatched(DataSource source) {
            StandIn standIn = DataSourceUnwrapper.unwrap(source, StandIn.class);
            return standIn == null ? source : unwatched((DataSource) standIn.getWrappedObject());
        }
    }
}
