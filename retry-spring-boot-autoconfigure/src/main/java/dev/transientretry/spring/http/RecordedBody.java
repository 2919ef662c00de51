package dev.transientretry.spring.http;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.BodyInserters;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A request body that is the same on every attempt, or is not sent again. Nothing tells whether a publisher would
 * give the same bytes twice, and a drained stream gives none, so the bytes are copied as they pass and sent from there.
 */
final class RecordedBody implements BodyInserter<Object, ClientHttpRequest> {

    /** The most that is kept of a body that comes in pieces. One that comes whole is in memory anyway. */
    static final int MOST_BYTES = 1024 * 1024;

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    private record Recording(HttpHeaders headers, byte[] bytes) {}

    private final BodyInserter<?, ? super ClientHttpRequest> source;
    private volatile @Nullable Recording recording;

    /** Whether something may have been taken from the source. */
    private volatile boolean touched;

    RecordedBody(BodyInserter<?, ? super ClientHttpRequest> source) {
        this.source = source;
    }

    /** Whether sending it takes nothing more from its source. */
    boolean isInHand() {
        return recording != null || source.equals(BodyInserters.empty());
    }

    boolean canBeSent() {
        return recording != null || !touched;
    }

    @Override
    public Mono<Void> insert(ClientHttpRequest request, Context context) {
        return Mono.defer(() -> {
            Recording recorded = recording;
            if (recorded != null) {
                recorded.headers()
                        .forEach((name, values) -> request.getHeaders().put(name, new ArrayList<>(values)));
                return recorded.bytes().length == 0
                        ? request.setComplete()
                        : request.writeWith(
                                Mono.fromSupplier(() -> request.bufferFactory().wrap(recorded.bytes())));
            }
            if (touched) {
                // The client is following a redirect, as it would without us.
                return source.insert(request, context);
            }
            touched = true;
            return source.insert(new Recorder(request), context);
        });
    }

    /** A method reference would bind to a superclass that Spring has only since 7.1. */
    private static void release(DataBuffer buffer) {
        DataBufferUtils.release(buffer);
    }

    private static byte[] peek(DataBuffer buffer) {
        ByteBuffer copy = ByteBuffer.allocate(buffer.readableByteCount());
        buffer.toByteBuffer(copy);
        return copy.array();
    }

    private final class Recorder extends ClientHttpRequestDecorator {

        private final HttpHeaders before;

        Recorder(ClientHttpRequest request) {
            super(request);
            before = RetriedRequest.copyOf(request.getHeaders());
        }

        @Override
        public Mono<Void> setComplete() {
            recording = new Recording(headersOfBody(), new byte[0]);
            return super.setComplete();
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            HttpHeaders headers = headersOfBody();
            if (body instanceof Mono<? extends DataBuffer> whole) {
                // Some clients ask for the body only once connected, and by then its value has been taken.
                return whole.singleOptional().flatMap(buffer -> {
                    recording = new Recording(
                            headers, buffer.map(RecordedBody::peek).orElse(new byte[0]));
                    return super.writeWith(
                            Mono.justOrEmpty(buffer).doOnDiscard(DataBuffer.class, RecordedBody::release));
                });
            }
            return super.writeWith(untouchedUntilRead(Flux.defer(() -> {
                Pieces pieces = new Pieces(headers);
                // Hidden, since a reader that fuses with the source never signals its end.
                return Flux.from(body).hide().doOnNext(pieces::add).doOnComplete(pieces::keep);
            })));
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            return super.writeAndFlushWith(untouchedUntilRead(Flux.from(body)));
        }

        private <T> Flux<T> untouchedUntilRead(Flux<T> body) {
            touched = false;
            return body.doFirst(() -> touched = true);
        }

        /** The headers that writing the body has set, such as a multipart boundary. A token is not among them. */
        private HttpHeaders headersOfBody() {
            HttpHeaders set = new HttpHeaders();
            getHeaders().forEach((name, values) -> {
                if (!Objects.equals(getHeaders().getFirst(name), before.getFirst(name))) {
                    set.addAll(name, values);
                }
            });
            return set;
        }
    }

    private final class Pieces {

        private final HttpHeaders headers;
        private @Nullable ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Pieces(HttpHeaders headers) {
            this.headers = headers;
        }

        void add(DataBuffer buffer) {
            if (bytes != null && buffer.readableByteCount() <= MOST_BYTES - bytes.size()) {
                bytes.writeBytes(peek(buffer));
                // A server that knows the length can answer before the publisher has said that it is done.
                if (bytes.size() == headers.getContentLength()) {
                    keep();
                }
            } else {
                bytes = null;
            }
        }

        void keep() {
            if (bytes != null) {
                recording = new Recording(headers, bytes.toByteArray());
            }
        }
    }
}
