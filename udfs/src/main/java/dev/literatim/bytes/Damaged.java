package dev.literatim.bytes;

/** Bytes are not what their format allows. Whoever knows the table and position turns this into a refusal. */
public final class Damaged extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Damaged(String what) {
        super(what);
    }
}
