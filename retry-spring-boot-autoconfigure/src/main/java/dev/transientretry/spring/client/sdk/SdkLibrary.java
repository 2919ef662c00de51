package dev.transientretry.spring.client.sdk;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;

/** Found through {@link java.util.ServiceLoader}. */
public final class SdkLibrary extends Library {

    public SdkLibrary() {
        super("sdks", "org.springframework.expression.Expression");
    }

    @Override
    public FaultReader faultReader() {
        return new SdkReader();
    }
}
