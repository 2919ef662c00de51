/**
 * Reads the bytecode of annotated methods for the clients that no watcher sees. It is a safety net that errs toward
 * refusing.
 */
@NullMarked
package dev.transientretry.spring.scan;

import org.jspecify.annotations.NullMarked;
