package dev.transientretry.spring.client.mail;

import dev.transientretry.spi.Watcher;
import dev.transientretry.spring.client.StandIn;
import dev.transientretry.spring.client.WatchedApi;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Role;
import org.springframework.mail.MailSendException;
import org.springframework.mail.MailSender;

/** Watches Spring's mail senders. */
final class MailWatcher extends WatchedApi implements Watcher {

    MailWatcher() {
        super("a mail that was sent or may have been");
    }

    @Override
    public @Nullable Object watch(Object bean) {
        return bean instanceof MailSender ? standIn(bean) : null;
    }

    @Override
    public boolean watches(Object client) {
        return client instanceof MailSender && client instanceof StandIn;
    }

    @Override
    protected Role roleOf(Method method, @Nullable Object[] arguments) {
        return method.getName().equals("send") ? Role.WRITES : Role.READS;
    }

    /** Of several messages, some may have gone through. */
    @Override
    protected boolean isRefusal(Method method, @Nullable Object[] arguments, Throwable failure) {
        int given = arguments.length > 0 && arguments[0] instanceof Object[] several ? several.length : 1;
        return super.isRefusal(method, arguments, failure)
                && (failure instanceof MailSendException send
                        ? send.getFailedMessages().size() == given
                        : given == 1);
    }
}
