/** JMS. */
@NullMarked
package dev.transientretry.spring.client.jms;

import org.jspecify.annotations.NullMarked;
