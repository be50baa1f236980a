package dev.literatim.verify;

/** Sees to it that some job is moving the pipeline on. */
public interface JobDriver {
    /** Is called again and again while the target is behind. It throws what stopped the job that it started. */
    void keepGoing();

    /** Is called before each part with the rows so far, while no snapshot is open. It may wait, or throw. */
    default void rest(long comparedRows) {}
}
