/** Mail over SMTP. */
@NullMarked
package dev.transientretry.spring.client.mail;

import org.jspecify.annotations.NullMarked;
