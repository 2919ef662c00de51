package dev.transientretry.spring.client.mail;

import dev.transientretry.spi.FaultReader;
import dev.transientretry.spi.Library;
import dev.transientretry.spi.Watcher;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Found through {@link java.util.ServiceLoader}. */
public final class MailLibrary extends Library {

    public MailLibrary() {
        super("mail", "jakarta.mail.MessagingException");
    }

    @Override
    public FaultReader faultReader() {
        return new MailReader();
    }

    @Override
    public @Nullable Watcher watcher() {
        return ClassUtils.isPresent(
                        "org.springframework.mail.MailSender", getClass().getClassLoader())
                ? new MailWatcher()
                : null;
    }
}
