package dev.literatim.capture;

/** The source's own estimates, which can be far off. */
public record TableSize(long rows, long bytesPerRow) {}
