package dev.transientretry.spring.client.mail;

import dev.transientretry.Fault;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.FaultReader;
import dev.transientretry.spring.client.NetworkFaults;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.mail.MailSendException;
import org.springframework.util.ClassUtils;

/** Reads SMTP's replies: 4xx passes, and 5xx does not. Jakarta Mail keeps the reply in its message. */
final class MailReader implements FaultReader {

    private static final boolean WITH_SPRING =
            ClassUtils.isPresent("org.springframework.mail.MailSendException", MailReader.class.getClassLoader());
    private static final Pattern REPLY = Pattern.compile("(?:^|response: )([45])\\d\\d[ -]");

    @Override
    public List<Class<?>> types() {
        return WITH_SPRING
                ? List.of(MessagingException.class, MailSendException.class)
                : List.of(MessagingException.class);
    }

    @Override
    public @Nullable Fault fault(Throwable link) {
        if (!(link instanceof MessagingException)) {
            // Spring keeps each message's failure beside its cause. The one that speaks most against a retry counts.
            return Stream.of(((MailSendException) link).getMessageExceptions())
                    .map(Fault::of)
                    .min(Comparator.comparing(Fault::isTransient)
                            .thenComparing(fault -> fault.kind() == Fault.Kind.NOT_EXECUTED))
                    .orElse(null);
        }
        String message = Causes.message(link);
        Matcher reply = REPLY.matcher(message);
        boolean partly = link instanceof SendFailedException failed
                && failed.getValidSentAddresses() != null
                && failed.getValidSentAddresses().length > 0;
        if (partly) {
            return NetworkFaults.FAILED.withEffect("a mail that reached some of its recipients");
        } else if (reply.find()) {
            return reply.group(1).equals("4") ? NetworkFaults.BUSY : NetworkFaults.REFUSED;
        } else if (message.startsWith("Got bad greeting") || message.startsWith("Could not connect to SMTP host")) {
            return NetworkFaults.NOT_SENT;
        }
        return message.startsWith("[EOF]") ? NetworkFaults.LOST : null;
    }
}
