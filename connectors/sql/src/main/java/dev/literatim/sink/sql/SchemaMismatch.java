package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.function.Function;

/**
 * One way in which a table of the target differs from the one that the job would make.
 *
 * @param problem reads on from the table's name
 * @param fix whole sentences
 */
public record SchemaMismatch(TableName table, String problem, String fix, Stops stops, Seat seat) {
    /** Where it lies, and so what removes it. */
    public enum Seat {
        /** In the columns or the storage, which a new copy makes anew. */
        DEFINITION,
        /** In a rule that the user has laid on the columns. A new copy keeps that, and {@code --overwrite} does not. */
        CONSTRAINT,
        /** In something attached to the table, which only the user may remove. */
        ATTACHMENT
    }

    /** What it stops, from least to most. */
    public enum Stops {
        /** If it does any harm, the target refuses the statement. */
        NOTHING,
        /** Only cascades and partial row images are applied by UPDATE. */
        UPDATES,
        WRITES,
        EVERYTHING
    }

    public static SchemaMismatch defined(TableName table, String problem, String fix) {
        return new SchemaMismatch(table, problem, fix, Stops.EVERYTHING, Seat.DEFINITION);
    }

    static SchemaMismatch constrained(TableName table, String problem, String fix, Stops stops) {
        return new SchemaMismatch(table, problem, fix, stops, Seat.CONSTRAINT);
    }

    public static SchemaMismatch attached(TableName table, String problem, String fix, Stops stops) {
        return new SchemaMismatch(table, problem, fix, stops, Seat.ATTACHMENT);
    }

    boolean inDefinition() {
        return seat == Seat.DEFINITION;
    }

    public boolean stops(Stops work) {
        return stops.compareTo(work) >= 0;
    }

    public String cause() {
        return "The target's table " + table + " " + problem + ".";
    }

    /** For a table that the pipeline has not used yet. */
    public String remedyBeforehand() {
        return inDefinition() ? fix + " Or drop the table, and the job makes it." : fix;
    }

    /** For one that holds the pipeline's rows, which may have been changed along with it. */
    public String remedyInUse() {
        if (inDefinition()) {
            return "Something else has changed the target. Run: literatim recopy " + table;
        }
        return fix;
    }

    static void refuse(List<SchemaMismatch> mismatches, Function<SchemaMismatch, String> remedy) {
        int most = 10;
        if (!mismatches.isEmpty()) {
            throw new Refusal(mismatches.stream()
                                    .limit(most)
                                    .map(one -> one.cause() + "\n" + remedy.apply(one))
                                    .collect(joining("\n"))
                            + (mismatches.size() > most
                                    ? "\nliteratim check lists " + (mismatches.size() - most) + " more."
                                    : ""))
                    .aboutTarget(mismatches.stream()
                            .limit(most)
                            .map(SchemaMismatch::table)
                            .toList());
        }
    }
}
