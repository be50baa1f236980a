package dev.literatim.schema;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.io.Serializable;
import java.util.List;

/**
 * The tables that a refusal is about. With none it is about the whole pipeline.
 *
 * @param inSource by the source's names
 * @param inTarget by the target's names
 * @param arriving source tables that a name of the target's may stand for, although no stored catalog has them yet
 */
public record Blame(List<TableName> inSource, List<TableName> inTarget, List<TableName> arriving)
        implements Serializable {
    static final Blame PIPELINE = new Blame(List.of(), List.of(), List.of());

    @JsonIgnore
    public boolean isEmpty() {
        return inSource.isEmpty() && inTarget.isEmpty();
    }
}
