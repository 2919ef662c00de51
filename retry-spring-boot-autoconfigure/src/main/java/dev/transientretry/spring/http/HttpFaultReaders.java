package dev.transientretry.spring.http;

import dev.transientretry.internal.fault.FaultReader;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.springframework.util.ClassUtils;

/** Gives the core a reader for each HTTP client on the class path. Applications have no use for it. */
public final class HttpFaultReaders implements FaultReader.Provider {

    /** Made by {@link ServiceLoader}. */
    public HttpFaultReaders() {}

    @Override
    public List<FaultReader> readers() {
        List<FaultReader> readers = new ArrayList<>();
        if (isPresent("org.springframework.web.client.RestClient")) {
            readers.add(new SpringWebReader());
        }
        if (isPresent("org.springframework.web.reactive.function.client.WebClient")
                && isPresent("reactor.core.publisher.Mono")) {
            readers.add(new WebClientReader());
        }
        if (isPresent("feign.Feign")) {
            readers.add(new FeignReader());
        }
        if (isPresent("okhttp3.Response")) {
            readers.add(new OkHttpReader());
        }
        if (isPresent("org.apache.hc.client5.http.HttpResponseException")) {
            readers.add(new ApacheReader());
        }
        if (isPresent(JettyReader.FAILURE)) {
            readers.add(new JettyReader());
        }
        return readers;
    }

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, HttpFaultReaders.class.getClassLoader());
    }
}
