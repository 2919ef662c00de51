package dev.transientretry.migration;

/** A site has to stay as it is. The message says why, as a clause. */
final class Unconvertible extends RuntimeException {

    private static final long serialVersionUID = 1;

    Unconvertible(String why) {
        super(why, null, false, false);
    }
}
