package dev.transientretry.spring.client.aws;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;

/** Found through {@link java.util.ServiceLoader}. */
public final class AwsLibrary extends Library {

    public AwsLibrary() {
        super("aws", "software.amazon.awssdk.awscore.exception.AwsServiceException");
    }

    @Override
    public FaultReader faultReader() {
        return new AwsReader();
    }

    @Override
    public Watcher watcher() {
        return AwsWatcher.turnOn();
    }
}
