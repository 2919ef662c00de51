package dev.transientretry.spring.durable.format;

import dev.transientretry.spring.aop.RetriedMethod;
import dev.transientretry.spring.config.StoreProperties;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.util.function.SingletonSupplier;

/** The codec of each durable method. The mapper behind them is built at the first need. */
public final class Codecs {

    private final SingletonSupplier<ArgumentFormat> format;
    private final Map<RetriedMethod, ArgumentCodec> byMethod = new ConcurrentHashMap<>();

    public Codecs(StoreProperties settings) {
        this.format = SingletonSupplier.of(
                () -> new ArgumentFormat((int) settings.maxPayload().toBytes()));
    }

    public ArgumentFormat format() {
        return format.obtain();
    }

    public ArgumentCodec of(RetriedMethod method) {
        ArgumentCodec known = byMethod.get(method);
        if (known == null) {
            known = format().codec(method.annotated().parameterTypes());
            byMethod.put(method, known);
        }
        return known;
    }
}
