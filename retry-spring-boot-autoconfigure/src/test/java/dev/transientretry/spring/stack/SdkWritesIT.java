package dev.transientretry.spring.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.json.jackson.Jackson3JsonpMapper;
import co.elastic.clients.transport.rest5_client.Rest5ClientTransport;
import co.elastic.clients.transport.rest5_client.low_level.Rest5Client;
import com.stripe.Stripe;
import com.stripe.StripeClient;
import com.stripe.param.ChargeCreateParams;
import dev.transientretry.Outcome;
import dev.transientretry.Steps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.testing.FaultServer;
import feign.Client;
import jakarta.ws.rs.client.ClientBuilder;
import jakarta.ws.rs.client.Entity;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.Map;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ws.client.core.WebServiceTemplate;
import org.springframework.ws.transport.http.JdkHttpClientMessageSender;

/** Writes through SDKs that cannot be watched, each in a step. They retry nothing by themselves. */
@ParameterizedClass
@ValueSource(
        classes = {SdkWritesIT.Payments.class, SdkWritesIT.Index.class, SdkWritesIT.JaxRs.class, SdkWritesIT.Soap.class
        })
class SdkWritesIT extends StubContract {

    abstract static class InAStep extends Client {

        abstract void send(String text) throws Exception;

        @Override
        void write(String text) throws Exception {
            Steps.once("write", () -> send(text));
        }

        @TransientRetry
        public void withNoStep() throws Exception {
            send("order");
            failOnce();
        }
    }

    static class Payments extends InAStep {
        @Override
        void send(String text) throws Exception {

            stripe().v1()
                    .charges()
                    .create(ChargeCreateParams.builder().setDescription(text).build());
        }
    }

    static class Index extends InAStep {
        @Override
        void send(String text) throws IOException {
            try (ElasticsearchClient search = elasticsearch()) {
                search.index(request -> request.index("orders").document(Map.of("text", text)));
            }
        }
    }

    static class JaxRs extends InAStep {
        @Override
        void send(String text) {
            try (var client = ClientBuilder.newClient()
                    .property("jersey.config.client.request.entity.processing", "CHUNKED")
                    .property("jersey.config.client.chunkedEncodingSize", 64)) {
                client.target(url).request().post(Entity.text(text), String.class);
            }
        }
    }

    static class Soap extends InAStep {
        @Override
        void send(String text) throws Exception {
            WebServiceTemplate soap = new WebServiceTemplate();
            JdkHttpClientMessageSender sender = new JdkHttpClientMessageSender(
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
            sender.afterPropertiesSet();
            soap.setMessageSender(sender);
            soap.sendSourceAndReceiveToResult(
                    url, new StreamSource(new StringReader("<" + text + "/>")), new StreamResult(new StringWriter()));
        }
    }

    @org.junit.jupiter.params.Parameter
    Class<? extends Client> sdk;

    static StripeClient stripe() {
        Stripe.enableTelemetry = false;
        return StripeClient.builder()
                .setApiKey("sk_test_dummy")
                .setApiBase(url)
                .setMaxNetworkRetries(0)
                .build();
    }

    static ElasticsearchClient elasticsearch() {
        return new ElasticsearchClient(new Rest5ClientTransport(
                Rest5Client.builder(URI.create(url))
                        .setHttpClient(HttpAsyncClients.custom()
                                .disableAutomaticRetries()
                                .build())
                        .build(),
                new Jackson3JsonpMapper()));
    }

    @Override
    Class<? extends Client> client() {
        return sdk;
    }

    @Override
    boolean inAStep() {
        return true;
    }

    @Override
    FaultServer.Reply success() {
        return sdk == Soap.class ? FaultServer.body(202, "") : json(200, """
{"id":"1","object":"charge","_id":"1","_index":"orders","_version":1,"result":"created","_shards":{"total":1,"successful":1,"failed":0}}""", "Connection: close");
    }

    @Override
    FaultServer.Reply throttled() {
        return error(429);
    }

    @Override
    FaultServer.Reply invalid() {
        return error(400);
    }

    static FaultServer.Reply error(int status, String... headers) {
        return json(
                status, "{\"error\":{\"type\":\"some_error\",\"reason\":\"no\"},\"status\":" + status + "}", headers);
    }

    @Test
    void withNoStepTheScanKeepsTheWriteFromBeingRepeated() {
        assertThatThrownBy(context.getBean(InAStep.class)::withNoStep);

        assertEnded(Outcome.UNSAFE, 1);
        assertEffects(1);
    }

    @Test
    void aGatewaysTimeoutIsNotRepeated() throws Exception {
        script.add(error(504));

        assertThat(client.run(target, () -> {}, () -> {})).isEqualTo("fallback");
        assertEnded(Outcome.UNSAFE, 1);
    }
}
