package dev.literatim.sink.search;

/** An index, with what a message calls it. */
record NamedIndex(String index, String label) {}
