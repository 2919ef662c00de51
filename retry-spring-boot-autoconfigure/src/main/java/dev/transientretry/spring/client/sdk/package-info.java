/** SDKs that speak HTTP and cannot be watched. */
@NullMarked
package dev.transientretry.spring.client.sdk;

import org.jspecify.annotations.NullMarked;
