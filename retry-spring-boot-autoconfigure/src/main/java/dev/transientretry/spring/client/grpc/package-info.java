/** gRPC. */
@NullMarked
package dev.transientretry.spring.client.grpc;

import org.jspecify.annotations.NullMarked;
