/** Support for R2DBC. */
@NullMarked
package dev.transientretry.spring.client.r2dbc;

import org.jspecify.annotations.NullMarked;
