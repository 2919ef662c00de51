/** The AWS SDK for Java 2. */
@NullMarked
package dev.transientretry.spring.client.aws;

import org.jspecify.annotations.NullMarked;
