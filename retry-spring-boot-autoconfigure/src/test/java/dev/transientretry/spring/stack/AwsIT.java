package dev.transientretry.spring.stack;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Outcome;
import dev.transientretry.RetryContext;
import dev.transientretry.spring.Apps;
import dev.transientretry.spring.testing.FaultServer;
import dev.transientretry.spring.testing.Programs;
import feign.Client;
import java.net.URI;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;
import software.amazon.awssdk.services.sqs.SqsAsyncClient;
import software.amazon.awssdk.services.sqs.SqsClient;

class AwsIT extends StubContract {

    private static final StaticCredentialsProvider DUMMY =
            StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy"));

    /** Its client is no bean, and is made in the call. */
    static class Sender extends Client {
        @Override
        void write(String text) {
            try (SqsClient sqs = sqs(1)) {
                sqs.sendMessage(message -> message.queueUrl(url).messageBody(text));
            }
        }
    }

    static <B extends AwsClientBuilder<B, C>, C> C build(B builder, int tries) {
        return builder.endpointOverride(URI.create(url))
                .region(Region.EU_WEST_1)
                .credentialsProvider(DUMMY)
                .overrideConfiguration(
                        settings -> settings.retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(tries)
                                .backoffStrategy(BackoffStrategy.retryImmediately())
                                .throttlingBackoffStrategy(BackoffStrategy.retryImmediately())
                                .build()))
                .build();
    }

    static SqsClient sqs(int tries) {
        return build(SqsClient.builder().checksumValidationEnabled(false), tries);
    }

    @BeforeAll
    void stayOnLoopback() {
        System.setProperty("aws.disableEc2Metadata", "true");
    }

    @Override
    Class<? extends Client> client() {
        return Sender.class;
    }

    @Override
    FaultServer.Reply success() {
        return json(200, "{}");
    }

    @Override
    FaultServer.Reply throttled() {
        return json(400, "{\"__type\":\"ThrottlingException\"}");
    }

    @Override
    FaultServer.Reply invalid() {
        return json(400, "{\"__type\":\"QueueDoesNotExist\"}");
    }

    @Test
    void readsAreRetriedAlthoughSomeArePosts() throws Exception {
        script.add(json(500, "{\"__type\":\"InternalError\"}"));
        client.any(() -> untilTheEnd(sqs(1)).receiveMessage(request -> request.queueUrl(url)));
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);

        script.add(FaultServer.body(503, "<Error><Code>SlowDown</Code></Error>", "Retry-After: 7"));
        script.add(FaultServer.EMPTY);
        client.any(() -> untilTheEnd(build(S3Client.builder().forcePathStyle(true), 1))
                .getObjectAsBytes(request -> request.bucket("bucket").key("key")));
        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 3);
        assertThat(recorder().waits("default")).contains(ofSeconds(7));
    }

    @Test
    void theSdksOwnRetriesAreNotMultiplied() throws Exception {
        IntStream.range(0, 12).forEach(i -> script.add(throttled()));

        assertThat(client.any(() -> untilTheEnd(sqs(3))
                        .sendMessage(message -> message.queueUrl(url).messageBody("order"))))
                .isEqualTo("fallback");

        assertEnded(Outcome.NESTED, 1);
        assertThat(server.received()).hasSize(3);
    }

    @Test
    void aRefusalOfTheLastTryDoesNotHideALostOne() throws Exception {
        script.addAll(List.of(FaultServer.EMPTY, throttled()));

        client.any(() ->
                untilTheEnd(sqs(2)).sendMessage(message -> message.queueUrl(url).messageBody("order")));

        assertEnded(Outcome.UNSAFE, 1);
    }

    @Test
    void aRefusedConnectionIsNoEffectHoweverOftenTheSdkTried() throws Exception {
        url = "http://127.0.0.1:" + Programs.freePort();

        client.run(target, () -> {}, () -> {});
        assertEnded(Outcome.EXHAUSTED, 4);
        client.any(() ->
                untilTheEnd(sqs(3)).sendMessage(message -> message.queueUrl(url).messageBody("order")));
        assertEnded(Outcome.NESTED, 1);
    }

    @Test
    void aSendWithTheCallsKeyIsRetried() throws Exception {
        loseReply();

        client.any(() -> untilTheEnd(sqs(1))
                .sendMessage(message -> message.queueUrl(url)
                        .messageBody("order")
                        .messageDeduplicationId(RetryContext.current().idempotencyKey())));

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }

    @Test
    void theAsynchronousClientIsSeen() throws Exception {
        SqsAsyncClient sqs = untilTheEnd(build(SqsAsyncClient.builder().checksumValidationEnabled(false), 1));
        script.add(throttled());

        client.any(() -> {
            sqs.sendMessage(message -> message.queueUrl(url).messageBody("order"))
                    .join();
            throw Apps.refused();
        });

        assertEnded(Outcome.UNSAFE, 2);
        assertEffects(1);
    }

    @Test
    void presigningIsNoEffect() throws Exception {
        S3Presigner presigner = untilTheEnd(S3Presigner.builder()
                .endpointOverride(URI.create(url))
                .region(Region.EU_WEST_1)
                .credentialsProvider(DUMMY)
                .build());

        client.any(() -> {
            presigner.presignCreateMultipartUpload(sign -> sign.signatureDuration(ofSeconds(60))
                    .createMultipartUploadRequest(
                            request -> request.bucket("bucket").key("key")));
            failOnce();
        });

        assertEnded(Outcome.SUCCESS_AFTER_RETRY, 2);
    }
}
