/** All that support for a library may use. Start from {@link dev.transientretry.spi.Library}. */
@NullMarked
package dev.transientretry.spi;

import org.jspecify.annotations.NullMarked;
