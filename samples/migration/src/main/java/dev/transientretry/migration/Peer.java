package dev.transientretry.migration;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.TypeUtils;

/** A library that the recipe moves away from. */
enum Peer {
    SPRING_RETRY("org.springframework.retry.annotation.Retryable", "org.springframework.retry.", "spring-retry"),
    SPRING("org.springframework.resilience.annotation.Retryable", "org.springframework.resilience.", null),
    RESILIENCE4J(
            "io.github.resilience4j.retry.annotation.Retry",
            "io.github.resilience4j.",
            "resilience4j-(spring-boot\\d?|retry)");

    final String annotation;
    final String packages;

    /** The dependencies that can go once nothing uses the library. */
    final @Nullable String artifacts;

    Peer(String annotation, String packages, @Nullable String artifacts) {
        this.annotation = annotation;
        this.packages = packages;
        this.artifacts = artifacts;
    }

    static Optional<Peer> of(J.Annotation annotation) {
        return Stream.of(values())
                .filter(peer -> TypeUtils.isOfClassType(annotation.getType(), peer.annotation))
                .findFirst();
    }
}
