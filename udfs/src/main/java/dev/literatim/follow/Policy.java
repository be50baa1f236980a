package dev.literatim.follow;

import dev.literatim.catalog.TableFilter;
import dev.literatim.encode.Format;
import java.io.Serializable;

/** The user's choices that bear on the catalog. */
public record Policy(TableFilter filter, OnDrop onDrop, Format format) implements Serializable {}
