package dev.transientretry.spring.client.jetty;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;

/** Found through {@link java.util.ServiceLoader}. */
public final class JettyLibrary extends Library {

    public JettyLibrary() {
        super("jetty", "org.eclipse.jetty.client.HttpRequestException");
    }

    @Override
    public FaultReader faultReader() {
        return new JettyReader();
    }
}
