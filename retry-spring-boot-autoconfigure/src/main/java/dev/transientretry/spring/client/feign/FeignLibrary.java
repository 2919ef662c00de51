package dev.transientretry.spring.client.feign;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;

/** Found through {@link java.util.ServiceLoader}. */
public final class FeignLibrary extends Library {

    public FeignLibrary() {
        super("feign", "feign.Feign");
    }

    @Override
    public FaultReader faultReader() {
        return new FeignReader();
    }
}
