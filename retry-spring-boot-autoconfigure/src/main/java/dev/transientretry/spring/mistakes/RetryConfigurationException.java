package dev.transientretry.spring.mistakes;

import java.util.List;
import java.util.stream.Collectors;

/** The retry set-up has mistakes. The message lists each with its place and remedy. */
public final class RetryConfigurationException extends IllegalArgumentException {

    private static final long serialVersionUID = 1;

    RetryConfigurationException(List<String> mistakes) {
        super("Transient Retry found " + mistakes.size() + (mistakes.size() == 1 ? " mistake:" : " mistakes:")
                + mistakes.stream()
                        .map(mistake -> System.lineSeparator().repeat(2) + "  - " + mistake)
                        .collect(Collectors.joining()));
    }
}
