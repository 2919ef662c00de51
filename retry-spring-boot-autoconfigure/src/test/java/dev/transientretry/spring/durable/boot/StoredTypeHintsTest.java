package dev.transientretry.spring.durable.boot;

import static dev.transientretry.spring.durable.Apps.retry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.durable.store.Schema;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;

class StoredTypeHintsTest {

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Card.class))
    interface Payment {}

    record Card(String token) implements Payment {}

    static class Base {
        Payment payment;
    }

    static class Order extends Base {}

    record Query(String text) {}

    interface Billing<T> {
        @TransientRetry("mail")
        void bill(List<T> orders);
    }

    static class Till implements Billing<Order> {

        @Override
        public void bill(List<Order> orders) {}

        @TransientRetry
        public String find(Query query) {
            return "";
        }
    }

    @Test
    void aotProcessingRegistersAllThatAnArgumentHoldsAndTheScript() throws Exception {
        DefaultGenerationContext generation = new DefaultGenerationContext(
                new NameGenerator(ClassName.get("app", "App")), new InMemoryGeneratedFiles());
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.register(retry());
            context.register(Till.class);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
        }

        assertThat(generation.getRuntimeHints())
                .matches(RuntimeHintsPredicates.reflection()
                        .onConstructorInvocation(Order.class.getDeclaredConstructor()))
                .matches(RuntimeHintsPredicates.reflection().onFieldAccess(Base.class, "payment"))
                .matches(RuntimeHintsPredicates.reflection()
                        .onConstructorInvocation(Card.class.getDeclaredConstructor(String.class)))
                .matches(RuntimeHintsPredicates.reflection().onMethodInvocation(Card.class, "token"))
                .matches(RuntimeHintsPredicates.reflection().onType(Query.class).negate())
                .matches(RuntimeHintsPredicates.resource().forResource(Schema.SCRIPTS + "schema.sql"));
    }
}
