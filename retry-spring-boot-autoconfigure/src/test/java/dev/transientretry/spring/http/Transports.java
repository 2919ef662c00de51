package dev.transientretry.spring.http;

import dev.transientretry.spring.watch.RetryWatchAutoConfiguration;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hc.client5.http.impl.async.HttpAsyncClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.HttpClientSettings;
import org.springframework.boot.http.client.reactive.ClientHttpConnectorBuilder;
import org.springframework.boot.restclient.autoconfigure.RestClientAutoConfiguration;
import org.springframework.boot.restclient.autoconfigure.RestTemplateAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.webclient.autoconfigure.WebClientAutoConfiguration;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import reactor.netty.http.client.HttpClient;

/** Every request factory and connector that Boot supports, with the clients' own retries off where they can be. */
final class Transports implements AutoCloseable {

    final Map<String, ClientHttpRequestFactory> factories = new LinkedHashMap<>();
    final Map<String, ClientHttpConnector> connectors = new LinkedHashMap<>();
    private final List<AutoCloseable> jettyClients = new ArrayList<>();

    Transports(Duration connectTimeout, Duration readTimeout) {
        HttpClientSettings settings = HttpClientSettings.defaults().withTimeouts(connectTimeout, readTimeout);
        factories.put("jdk", ClientHttpRequestFactoryBuilder.jdk().build(settings));
        factories.put("simple", ClientHttpRequestFactoryBuilder.simple().build(settings));
        factories.put(
                "jetty",
                ClientHttpRequestFactoryBuilder.jetty()
                        .withHttpClientCustomizer(client -> jettyClients.add(client::stop))
                        .build(settings));
        factories.put(
                "apache",
                ClientHttpRequestFactoryBuilder.httpComponents()
                        .withHttpClientCustomizer(HttpClientBuilder::disableAutomaticRetries)
                        .build(settings));
        factories.put(
                "reactor",
                ClientHttpRequestFactoryBuilder.reactor()
                        .withHttpClientCustomizer(Transports::onHostsFile)
                        .build(settings));
        connectors.put("jdk", ClientHttpConnectorBuilder.jdk().build(settings));
        connectors.put(
                "jetty",
                ClientHttpConnectorBuilder.jetty()
                        .withHttpClientCustomizer(client -> jettyClients.add(client::stop))
                        .build(settings));
        connectors.put(
                "apache",
                ClientHttpConnectorBuilder.httpComponents()
                        .withHttpClientCustomizer(HttpAsyncClientBuilder::disableAutomaticRetries)
                        .build(settings));
        connectors.put(
                "reactor",
                ClientHttpConnectorBuilder.reactor()
                        .withHttpClientCustomizer(Transports::onHostsFile)
                        .build(settings));
    }

    /** An application with Boot's builders and our watchers, and with no Actuator. */
    @SuppressWarnings("removal")
    static ApplicationContextRunner application() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        RestClientAutoConfiguration.class,
                        RestTemplateAutoConfiguration.class,
                        WebClientAutoConfiguration.class,
                        RetryWatchAutoConfiguration.class,
                        RetryHttpAutoConfiguration.class));
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable client : jettyClients) {
            client.close();
        }
        ((DisposableBean) factories.get("apache")).destroy();
        ((AutoCloseable) connectors.get("apache")).close();
    }

    /** Netty's own resolver would ask a real name server. */
    private static HttpClient onHostsFile(HttpClient client) {
        return client.resolver(DefaultAddressResolverGroup.INSTANCE);
    }
}
