package dev.transientretry.spring.mistakes;

/** A value that cannot be read, with what to write in its place. */
public final class BadValue extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final String remedy;

    /** The problem is a clause, and the remedy a sentence. */
    public BadValue(String problem, String remedy) {
        super(problem, null, false, false);
        this.remedy = remedy;
    }

    public String remedy() {
        return remedy;
    }
}
