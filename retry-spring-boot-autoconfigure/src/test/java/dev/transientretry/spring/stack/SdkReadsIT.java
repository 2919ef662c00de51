package dev.transientretry.spring.stack;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.anthropic.models.messages.MessageCreateParams;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.models.chat.completions.ChatCompletionCreateParams;
import dev.transientretry.Fault;
import dev.transientretry.Outcome;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.test.RetryRecorder;
import jakarta.ws.rs.ServiceUnavailableException;
import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.AnthropicChatOptions;

/** Model calls, searches and other reads through SDKs that cannot be watched. They change nothing, so they are retried. */
@Timeout(120)
class SdkReadsIT {

    private static final FaultServer.Reply ANSWER = StubContract.json(200, """
{"id":"1","object":"charge","type":"message","role":"assistant","model":"m","content":[{"type":"text","text":"hi"}],"stop_reason":"end_turn","usage":{"input_tokens":1,"output_tokens":1},"took":1,"timed_out":false,"_shards":{"total":1,"successful":1,"failed":0},"hits":{"hits":[]}}""", "Connection: close");

    abstract static class Reader {

        abstract void read() throws Exception;

        @TransientRetry(fallback = "instead")
        public String run(Runnable after) throws Exception {
            read();
            after.run();
            return "done";
        }

        String instead(Runnable after) {
            return "fallback";
        }
    }

    static class OpenAi extends Reader {
        @Override
        void read() {
            OpenAIOkHttpClient.builder()
                    .baseUrl(StubContract.url)
                    .apiKey("dummy")
                    .maxRetries(0)
                    .build()
                    .chat()
                    .completions()
                    .create(ChatCompletionCreateParams.builder()
                            .model("m")
                            .addUserMessage("hi")
                            .build());
        }
    }

    static class Anthropic extends Reader {
        @Override
        void read() {
            AnthropicOkHttpClient.builder()
                    .baseUrl(StubContract.url)
                    .apiKey("dummy")
                    .maxRetries(0)
                    .build()
                    .messages()
                    .create(MessageCreateParams.builder()
                            .model("m")
                            .maxTokens(1)
                            .addUserMessage("hi")
                            .build());
        }
    }

    static class SpringAi extends Reader {
        @Override
        void read() {
            AnthropicChatModel.builder()
                    .options(AnthropicChatOptions.builder()
                            .baseUrl(StubContract.url)
                            .apiKey("dummy")
                            .maxRetries(0)
                            .build())
                    .build()
                    .call("hi");
        }
    }

    static class Search extends Reader {
        @Override
        void read() throws IOException {
            try (var search = SdkWritesIT.elasticsearch()) {
                search.search(request -> request.index("orders"), Object.class);
            }
        }
    }

    static class Stripe extends Reader {
        @Override
        void read() throws Exception {
            SdkWritesIT.stripe().v1().charges().retrieve("ch_1");
        }
    }

    static class JaxRs extends Reader {
        @Override
        void read() {
            try (var client = jakarta.ws.rs.client.ClientBuilder.newClient()) {
                client.target(StubContract.url).request().get(String.class);
            }
        }
    }

    private static void assertEnds(
            Class<? extends Reader> reader,
            Runnable after,
            Outcome outcome,
            Consumer<RetryRecorder> more,
            FaultServer.Reply... script)
            throws IOException {
        try (FaultServer server = new FaultServer(script)) {
            StubContract.url = server.url().replaceFirst("/$", "");
            Apps.virtual(reader).run(context -> {
                Throwable failure =
                        catchThrowable(() -> context.getBean(Reader.class).run(after));
                RetryRecorder recorder = context.getBean(RetryRecorder.class);
                assertThat(recorder.outcomes("default"))
                        .as("after %s", recorder.calls("default"))
                        .containsExactly(outcome);
                assertThat(failure == null).isEqualTo(outcome != Outcome.PERMANENT);
                more.accept(recorder);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {OpenAi.class, Anthropic.class, SpringAi.class, Search.class, Stripe.class, JaxRs.class})
    void aReadIsRetriedAfterAnyPassingFaultAndAfterNoOther(Class<? extends Reader> reader) throws IOException {
        assertEnds(
                reader,
                () -> {},
                Outcome.SUCCESS_AFTER_RETRY,
                recorder -> assertThat(recorder.waits("default")).hasSize(3).startsWith(ofSeconds(9)),
                SdkWritesIT.error(429, "Retry-After: 9"),
                SdkWritesIT.error(529),
                SdkWritesIT.error(503),
                ANSWER);
        assertEnds(reader, () -> {}, Outcome.EXHAUSTED, recorder -> {}, FaultServer.EMPTY);
        assertEnds(reader, StackContract::failOnce, Outcome.SUCCESS_AFTER_RETRY, recorder -> {}, ANSWER);
        assertEnds(
                reader,
                () -> {},
                Outcome.PERMANENT,
                recorder -> assertThat(recorder.attempts("default")).hasSize(1),
                SdkWritesIT.error(400));
    }

    @Test
    void anAnswerThatSaysNotToRetryIsPermanent() throws IOException {
        assertEnds(
                OpenAi.class,
                () -> {},
                Outcome.PERMANENT,
                recorder -> {},
                StubContract.json(
                        429,
                        "{\"error\":{\"code\":\"insufficient_quota\",\"type\":\"t\",\"message\":\"m\",\"param\":null}}"));
        assertEnds(
                Anthropic.class,
                () -> {},
                Outcome.PERMANENT,
                recorder -> {},
                SdkWritesIT.error(500, "x-should-retry: false"));
        assertEnds(
                Stripe.class,
                () -> {},
                Outcome.PERMANENT,
                recorder -> {},
                SdkWritesIT.error(500, "Stripe-Should-Retry: false"));
    }

    @Test
    void aJaxRsResourcesAnswerToItsOwnCallerIsNotRetried() {
        assertThat(Fault.of(new ServiceUnavailableException()).isTransient()).isFalse();
    }
}
