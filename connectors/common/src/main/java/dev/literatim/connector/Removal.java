package dev.literatim.connector;

import java.util.List;

/** Takes a pipeline out of its target, and leaves the data. One that is cut short can be begun again. */
public interface Removal extends AutoCloseable {
    String END_HISTORIES = "End the open versions of its histories, and open a gap in each";

    /** One piece of the work. Its words read as an order, such as "Drop the table x". */
    record Step(String what, Runnable work) {}

    /** Whether a job has the pipeline. */
    boolean isRunning();

    /**
     * What there is to do, in order. Asking changes nothing, and without such a pipeline there is nothing.
     *
     * @param left takes what a step, once it is run, has to leave to the user
     */
    List<Step> steps(List<Finding> left);

    @Override
    void close();
}
