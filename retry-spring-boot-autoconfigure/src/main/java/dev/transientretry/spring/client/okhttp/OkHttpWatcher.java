package dev.transientretry.spring.client.okhttp;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import dev.transientretry.spi.HttpEffect;
import dev.transientretry.spi.Watcher;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.ForwardingSource;
import okio.Okio;
import org.jspecify.annotations.Nullable;

/** Watches OkHttp clients that are beans. A network interceptor sees each redirect and each of OkHttp's own retries. */
final class OkHttpWatcher implements Watcher, Interceptor {

    /** The attempt that each call was made in, since one that is enqueued runs on another thread. */
    private final Map<Call, RetryContext> attempts = Collections.synchronizedMap(new WeakHashMap<>());

    @Override
    public @Nullable Object watch(Object bean) {
        // The copy shares the original's pool and threads, but would lose what a subclass adds.
        if (!(bean instanceof OkHttpClient client) || bean.getClass() != OkHttpClient.class) {
            return null;
        }
        OkHttpClient.Builder builder = client.newBuilder().eventListenerFactory(call -> {
            RetryContext attempt = AttemptBinding.current();
            if (attempt != null) {
                attempts.put(call, attempt);
            }
            return client.eventListenerFactory().create(call);
        });
        builder.networkInterceptors().removeIf(OkHttpWatcher.class::isInstance);
        return builder.addNetworkInterceptor(this).build();
    }

    @Override
    public boolean watches(Object client) {
        return client instanceof OkHttpClient okHttp
                && okHttp.networkInterceptors().stream().anyMatch(OkHttpWatcher.class::isInstance);
    }

    @Override
    public Response intercept(Chain chain) throws IOException {
        Request request = chain.request();
        RetryContext attempt = AttemptBinding.innermost(attempts.get(chain.call()));
        if (attempt == null) {
            return chain.proceed(request);
        }
        HttpEffect effect = HttpEffect.begin(attempt, request.method(), OkHttpReader.hostOf(request), request::header);
        // There is a connection by now. Over HTTP/2 the server can still refuse the stream, which looks like having
        // none.
        if (chain.connection() == null || chain.connection().protocol() != okhttp3.Protocol.HTTP_2) {
            effect.sent();
        }
        Response response = effect.send(() -> chain.proceed(request), OkHttpReader::read);
        ResponseBody body = response.body();
        return !response.isSuccessful()
                ? response
                : response.newBuilder()
                        .body(ResponseBody.create(
                                Okio.buffer(new ForwardingSource(body.source()) {
                                    @Override
                                    public long read(okio.Buffer into, long count) throws IOException {
                                        return effect.explaining(() -> super.read(into, count));
                                    }
                                }),
                                body.contentType(),
                                body.contentLength()))
                        .build();
    }
}
