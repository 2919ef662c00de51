package dev.transientretry.migration;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaType;
import org.openrewrite.java.tree.TypeUtils;

/** A library that the recipe moves away from. */
enum Peer {
    SPRING_RETRY(
            "org.springframework.retry.annotation.Retryable",
            "org.springframework.retry.annotation.EnableRetry",
            "org.springframework.retry.",
            "spring-retry"),
    SPRING(
            "org.springframework.resilience.annotation.Retryable",
            "org.springframework.resilience.annotation.EnableResilientMethods",
            "org.springframework.resilience.",
            null),
    RESILIENCE4J(
            "io.github.resilience4j.retry.annotation.Retry",
            null,
            "io.github.resilience4j.",
            "resilience4j-(spring-boot\\d?|retry)");

    final String annotation;

    /** The annotation without which it does nothing, if there is one. */
    final @Nullable String enabledBy;

    final String packages;

    /** The dependencies that can go once nothing uses the library. */
    final @Nullable String artifacts;

    Peer(String annotation, @Nullable String enabledBy, String packages, @Nullable String artifacts) {
        this.annotation = annotation;
        this.enabledBy = enabledBy;
        this.packages = packages;
        this.artifacts = artifacts;
    }

    /** The library whose retry annotation this is, or stands for by carrying it. */
    static Optional<Peer> of(J.Annotation annotation) {
        JavaType.FullyQualified type = TypeUtils.asFullyQualified(annotation.getType());
        List<String> names = Stream.ofNullable(type)
                .flatMap(own -> Stream.concat(Stream.of(own), own.getAnnotations().stream()))
                .map(Source::nameOf)
                .toList();
        return Stream.of(values())
                .filter(peer -> names.contains(peer.annotation))
                .findFirst();
    }

    /** The library that this annotation turns on. */
    static Optional<Peer> enabledBy(J.Annotation annotation) {
        return Stream.of(values())
                .filter(peer -> Source.nameOf(annotation.getType()).equals(peer.enabledBy))
                .findFirst();
    }
}
