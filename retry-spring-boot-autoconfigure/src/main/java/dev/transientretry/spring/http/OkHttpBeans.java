package dev.transientretry.spring.http;

import dev.transientretry.internal.fault.HttpExchange;
import java.io.IOException;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Watches OkHttp clients that are beans. A network interceptor sees each redirect and each of OkHttp's own retries. */
final class OkHttpBeans implements BeanPostProcessor {

    private static final Interceptor WATCHER = OkHttpBeans::watch;

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        // The copy shares the original's pool and threads, but would lose what a subclass or a mock adds.
        return bean instanceof OkHttpClient client
                        && bean.getClass() == OkHttpClient.class
                        && !client.networkInterceptors().contains(WATCHER)
                ? client.newBuilder().addNetworkInterceptor(WATCHER).build()
                : bean;
    }

    private static Response watch(Interceptor.Chain chain) throws IOException {
        Request request = chain.request();
        return WatchedRequest.send(
                request.method(),
                () -> request.header(HttpExchange.IDEMPOTENCY_KEY),
                () -> chain.proceed(request),
                OkHttpReader::read);
    }
}
