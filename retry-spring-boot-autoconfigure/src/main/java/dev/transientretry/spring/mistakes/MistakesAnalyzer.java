package dev.transientretry.spring.mistakes;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows the list of mistakes in place of a stack trace. */
final class MistakesAnalyzer extends AbstractFailureAnalyzer<RetryConfigurationException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, RetryConfigurationException cause) {
        return new FailureAnalysis(cause.getMessage(), "Apply the remedy under each mistake, and start again.", cause);
    }
}
