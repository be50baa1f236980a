package dev.literatim.encode;

/** A value cannot be delivered as it is. The decoder adds the table, column, key and position. */
public final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String remedy;

    /** The first reads on from "shop.t.c holds". An empty remedy means that the known schema is out of date. */
    public Unfit(String what, String remedy) {
        super(what);
        this.remedy = remedy;
    }

    public String remedy() {
        return remedy;
    }
}
