/** Support for Apache HttpClient 5. */
@NullMarked
package dev.transientretry.spring.client.apache;

import org.jspecify.annotations.NullMarked;
