package dev.literatim.cutover;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.connector.Leftover;
import java.util.ArrayList;
import java.util.List;

/** What a cut-over does to the target's tables, in order, and what it leaves to the user. */
public final class Plan {
    private final List<Task> tasks = new ArrayList<>();
    private final List<Finding> left = new ArrayList<>();
    private final List<Leftover> leftovers = new ArrayList<>();

    /** The name is stored, if the target refuses the task. */
    public record Task(String name, List<Finishing.Way> ways) {}

    List<Task> tasks() {
        return tasks;
    }

    List<Finding> left() {
        return left;
    }

    List<Leftover> leftovers() {
        return leftovers;
    }

    void add(String name, List<Finishing.Way> ways) {
        if (!ways.isEmpty()) {
            tasks.add(new Task(name, ways));
        }
    }

    void leave(String what, String fix) {
        left.add(new Finding(Finding.Level.MANUAL, what, fix));
    }
}
