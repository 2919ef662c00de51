package dev.transientretry.spring.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transientretry.spring.Apps;
import dev.transientretry.spring.testing.PostgresServer;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.aopalliance.intercept.Invocation;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.function.Executable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.annotation.RequestScope;

/** Runs each test inside a signed-in request to a servlet application with JPA, Security and Boot's defaults. */
final class Site implements InvocationInterceptor, BeforeAllCallback, AfterAllCallback {

    @Entity(name = "Account")
    static class Account {
        @Id
        int id;

        int balance;

        @ElementCollection
        List<String> tags = new ArrayList<>();
    }

    static class Basket {
        private final UUID id = UUID.randomUUID();

        public UUID id() {
            return id;
        }
    }

    @EnableAutoConfiguration(excludeName = "org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration")
    @EnableWebSecurity
    @EntityScan(basePackageClasses = Account.class)
    @RestController
    static class Application {
        volatile Executable test;
        volatile Throwable failure;

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("user").password("{noop}password").build());
        }

        @Bean
        @RequestScope
        Basket basket() {
            return new Basket();
        }

        @GetMapping("/")
        String run() {
            failure = catchThrowable(test::execute);
            return "ran";
        }
    }

    private final Class<?>[] beans;
    private ConfigurableApplicationContext context;

    Site(Class<?>... beans) {
        this.beans = beans;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    @Override
    public void beforeAll(ExtensionContext tests) {
        context = SpringApplication.run(
                Stream.concat(Stream.of(Application.class), Stream.of(beans)).toArray(Class<?>[]::new),
                Stream.concat(
                                Stream.of(PostgresServer.shared().newDataSourceProperties()),
                                Stream.of(
                                        "server.port=0",
                                        "spring.autoconfigure.exclude=" + Apps.ofOtherServers(),
                                        "server.address=127.0.0.1",
                                        "spring.jpa.hibernate.ddl-auto=create",
                                        "transient-retry.defaults.backoff.delay=1ms"))
                        .map(key -> "--" + key)
                        .toArray(String[]::new));
    }

    @Override
    public void afterAll(ExtensionContext tests) {
        if (context != null) {
            context.close();
        }
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext tests)
            throws Throwable {
        Application application = bean(Application.class);
        application.test = test::proceed;
        HttpRequest request = HttpRequest.newBuilder(URI.create(
                        "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port")))
                .header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth("user", "password", UTF_8))
                .header("Accept-Language", "nl")
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(request, HttpResponse.BodyHandlers.ofString())
                        .body())
                .isEqualTo("ran");
        if (application.failure != null) {
            throw application.failure;
        }
    }
}
