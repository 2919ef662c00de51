package dev.transientretry.spring.mistakes;

/** A bean that adds to the one report of mistakes, once all singletons exist. */
@FunctionalInterface
public interface StartupCheck {

    /** Adds what is wrong. It should not throw. */
    void check(Mistakes mistakes);
}
