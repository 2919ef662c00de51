package dev.transientretry.spring.client.webclient;

import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.web.reactive.function.BodyInserter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Notices that WebClient's connector has a connection for a request. */
record SendingBody(BodyInserter<?, ? super ClientHttpRequest> body, Runnable onSending)
        implements BodyInserter<Object, ClientHttpRequest> {

    @Override
    public Mono<Void> insert(ClientHttpRequest request, Context context) {
        // Reactor Netty makes its request only once connected. The others make it first, and take the body later.
        if (request.getClass().getSimpleName().equals("ReactorClientHttpRequest")) {
            onSending.run();
            return body.insert(request, context);
        }
        return body.insert(
                new ClientHttpRequestDecorator(request) {
                    @Override
                    public Mono<Void> writeWith(Publisher<? extends DataBuffer> buffers) {
                        return super.writeWith(noticing(buffers));
                    }

                    @Override
                    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> parts) {
                        return super.writeAndFlushWith(noticing(parts));
                    }
                },
                context);
    }

    private <T> Publisher<T> noticing(Publisher<T> source) {
        return source instanceof Mono<T> whole
                ? whole.doOnNext(item -> onSending.run())
                : Flux.from(source).doOnNext(item -> onSending.run());
    }
}
