package dev.transientretry.spring.aop;

import dev.transientretry.spring.config.Settings;
import dev.transientretry.spring.config.TransientRetryProperties;
import dev.transientretry.spring.mistakes.StartupCheck;
import dev.transientretry.spring.scan.CodeScanner;
import dev.transientretry.spring.site.SiteRegistry;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;

/** Puts the retry advisor on beans with annotated methods, and checks those methods at start-up. */
@AutoConfiguration
@Import(RetryAopAutoConfiguration.ProxyCreator.class)
public final class RetryAopAutoConfiguration {

    RetryAopAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static RetryAnnotations transientRetryAnnotations() {
        return new RetryAnnotations();
    }

    /** Advisors are made before other beans, so this one takes the plans only at its first call. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static RetryAdvisor transientRetryAdvisor(
            RetryAnnotations annotations,
            ObjectProvider<MethodRegistry> methods,
            Environment environment,
            BeanFactory beans) {
        return new RetryAdvisor(
                annotations,
                SingletonSupplier.of(methods::getObject),
                Settings.read(environment).global().order(),
                classProxies(environment),
                beans);
    }

    @Bean
    MethodRegistry transientRetryMethods(
            RetryAnnotations annotations,
            SiteRegistry sites,
            ObjectProvider<MethodDriver> drivers,
            ObjectProvider<CallStore> stores,
            ObjectProvider<CodeScanner> scanners) {
        return new MethodRegistry(annotations, sites, drivers, stores, scanners);
    }

    @Bean
    @Lazy(false)
    WovenCalls transientRetryWovenCalls(MethodRegistry methods, SiteRegistry sites) {
        return new WovenCalls(methods, weaving(sites));
    }

    @Bean
    StartupCheck transientRetryProxyChecks(
            ConfigurableListableBeanFactory beans,
            RetryAnnotations annotations,
            MethodRegistry methods,
            SiteRegistry sites,
            Environment environment) {
        return new ProxyChecks(beans, annotations, methods, weaving(sites), classProxies(environment));
    }

    private static boolean weaving(SiteRegistry sites) {
        return sites.global().mode() == TransientRetryProperties.Mode.ASPECTJ;
    }

    private static boolean classProxies(Environment environment) {
        return environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true);
    }

    /** Boot registers a proxy creator too, but not in every test slice, nor with {@code spring.aop.auto} off. */
    static final class ProxyCreator implements ImportBeanDefinitionRegistrar {

        private final Environment environment;

        ProxyCreator(Environment environment) {
            this.environment = environment;
        }

        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
            if (classProxies(environment) && environment.getProperty("spring.aop.auto", Boolean.class, true)) {
                AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(registry);
            }
        }
    }
}
