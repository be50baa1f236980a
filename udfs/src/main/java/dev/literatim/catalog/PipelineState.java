package dev.literatim.catalog;

import java.util.List;

/** All that is needed to resume, apart from the progress of chunks and the spool. */
public record PipelineState(Progress progress, Scope scope, List<TableState> tables) {}
