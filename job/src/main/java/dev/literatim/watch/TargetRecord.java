package dev.literatim.watch;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** All that a pipeline's target says of it, apart from the progress of its chunks. */
public record TargetRecord(
        PipelineState state,
        Optional<ControlRecord.CutOver> cutOver,
        Optional<ControlRecord.Failure> failure,
        Optional<ControlRecord.Unlogged> unlogged,
        Optional<ControlRecord.Verified> verified,
        ControlRecord.SetAside setAside) {

    public static TargetRecord read(StateStore stateStore, PipelineState state) {
        CommandInbox inbox = stateStore.inbox();
        return new TargetRecord(
                state,
                inbox.note(ControlRecord.CutOver.class),
                inbox.note(ControlRecord.Failure.class),
                inbox.note(ControlRecord.Unlogged.class),
                inbox.note(ControlRecord.Verified.class),
                ControlRecord.SetAside.in(inbox));
    }

    /** The tables that are not set aside. */
    List<TableState> followed() {
        Set<TableName> leftOut = setAside.names();
        return state.tables().stream()
                .filter(table -> table.phase() != TableState.Phase.SEQUENCE && !leftOut.contains(table.name()))
                .toList();
    }
}
