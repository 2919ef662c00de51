/** Collects what is wrong with an application's set-up into one report. */
@NullMarked
package dev.transientretry.spring.mistakes;

import org.jspecify.annotations.NullMarked;
